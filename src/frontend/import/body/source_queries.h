// Queries on the calls, attributes and metadata of a source body.
#pragma once

#include "frontend/source/metadata_reader.h"

namespace riptide::import {

namespace id = source::intrinsic;
using source::AttributeKind;
using source::CallingConvention;
using source::Opcode;
using source::TypeKind;

inline bool isFloatPredicate(source::Predicate predicate) { return predicate <= source::Predicate::True; }
inline bool isIntegerPredicate(source::Predicate predicate) {
  return predicate >= source::Predicate::Eq && predicate <= source::Predicate::Sle;
}

/// Returns true if `type` is a leaf of type legalisation: it has a value, and no members.
inline bool isLeafType(const source::Type* type) {
  return !isOneOf<TypeKind::Void, TypeKind::Token, TypeKind::Array, TypeKind::Struct>(type->kind);
}

/// `call` must be direct.
inline std::string getCalleeName(const source::Operation& call) {
  return llvm::cast<source::Function>(call.getCallee())->name.str();
}

/// Throws InvalidIr for the direct `call`. The message ends with `reason`, a verb phrase.
[[noreturn, gnu::cold]] void rejectInvalidCall(const source::Operation& call, const llvm::Twine& reason);

/// Returns the attributes of the function that `call` calls directly and with its declared type, or an empty list.
inline const source::AttributeList& getCalleeAttributes(const source::Operation& call) {
  const source::Function* callee = getCalledFunction(call);
  return callee != nullptr ? *callee->attributes : source::kEmptyAttributeList;
}

// These four consult both the call site and the callee.
bool hasFunctionAttribute(const source::Operation& call, llvm::StringRef key);
inline bool hasResultAttribute(const source::Operation& call, AttributeKind kind) {
  return call.attributes->result.contains(kind) || getCalleeAttributes(call).result.contains(kind);
}
inline bool hasParameterAttribute(const source::Operation& call, size_t index, AttributeKind kind) {
  return call.attributes->getParameter(index).contains(kind) ||
         getCalleeAttributes(call).getParameter(index).contains(kind);
}

/// Returns the type of the attribute `kind`, such as `byval`, or null if argument `index` lacks it.
inline const source::Type* getParameterAttributeType(const source::Operation& call, size_t index,
                                                     AttributeKind kind) {
  const source::Type* type = call.attributes->getParameter(index).getType(kind);
  return type != nullptr ? type : getCalleeAttributes(call).getParameter(index).getType(kind);
}

/// Returns the source::memory_effect bits that the call site allows.
uint64_t getMemoryEffects(const source::Operation& call);

/// Returns the string that the metadata argument `argument` wraps, or an empty string.
llvm::StringRef getMetadataString(const source::Value& argument, source::MetadataReader& metadata);
/// Returns the string in the metadata argument `argument`, if that is a tuple of one string.
std::optional<llvm::StringRef> findWrappedString(const source::Value& argument, source::MetadataReader& metadata);

/// Returns the largest unsigned value that `!range` or a `range` attribute allows for the result of `inst`, an
/// integer of at most 64 bits. Returns std::nullopt if there is no valid bound.
std::optional<uint64_t> findRangeMaximum(const source::Body& body, const source::Operation& inst,
                                         source::MetadataReader& metadata);

/// The instructions that use each local value, as operands but not in bundles.
class UserLists {
 public:
  explicit UserLists(const source::Body& body);

  llvm::ArrayRef<const source::Operation*> getUsers(const source::Value& value) const {
    return llvm::ArrayRef(users_).slice(starts_[value.id], starts_[value.id + 1] - starts_[value.id]);
  }

 private:
  std::vector<uint32_t> starts_;  // indices into `users_`, indexed by Value::id
  std::vector<const source::Operation*> users_;
};

}  // namespace riptide::import
