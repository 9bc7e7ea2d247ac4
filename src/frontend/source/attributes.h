// The attributes of functions, calls, parameters and results.
#pragma once

#include <bitset>
#include <optional>

#include "frontend/source/arena.h"
#include "frontend/source/type.h"

namespace riptide::source {

/// An enumerator's value is its code in bitcode, up to kLastBitcodeAttribute.
enum class AttributeKind : uint8_t {
  String,
#define ATTRIBUTE(name, keyword, payload) name,
#include "frontend/source/attributes.def"
  Count,
};
inline constexpr AttributeKind kLastBitcodeAttribute = AttributeKind::NoIpa;

/// The fields of an Attribute that hold its arguments.
enum class AttributePayload : uint8_t {
  None,
  Ignored,    // the optional arguments are only hints, and are not recorded
  Integer,    // `integer`
  Alignment,  // `integer`, in bytes
  Type,       // `type`
  Memory,     // `integer`: the bits in namespace memory_effect
  Range,      // [`integer`, `upperBound`), zero-extended from `type`. Equal bounds if that has more than 64 bits
  Denormals,  // `integer`: two bits each for the default output and input, then the f32 output and input. The
              // values are those of llvm::DenormalMode::DenormalModeKind
};

/// What a function may do to memory. "Other" includes errno, and "inaccessible" includes target memory.
namespace memory_effect {
inline constexpr uint64_t kReadsArguments = 1, kWritesArguments = 2, kReadsInaccessible = 4,
                          kWritesInaccessible = 8, kReadsOther = 16, kWritesOther = 32;
inline constexpr uint64_t kReads = kReadsArguments | kReadsInaccessible | kReadsOther;
inline constexpr uint64_t kWrites = kWritesArguments | kWritesInaccessible | kWritesOther;
}  // namespace memory_effect

llvm::StringRef getKeyword(AttributeKind kind);
AttributePayload getPayload(AttributeKind kind);

struct Attribute {
  /// Returns the key of a string attribute, or the keyword of another.
  llvm::StringRef getName() const { return kind == AttributeKind::String ? key : getKeyword(kind); }

  AttributeKind kind = AttributeKind::String;
  uint64_t integer = 0;
  uint64_t upperBound = 0;
  const Type* type = nullptr;
  llvm::StringRef key;
  llvm::StringRef value;
};

/// An immutable set, sorted by kind and then by key.
class AttributeSet {
 public:
  AttributeSet() = default;
  /// Copies `attributes`, but not their strings, to `arena`. Of two with the same kind and key, the later applies.
  AttributeSet(llvm::ArrayRef<Attribute> attributes, Arena& arena);

  llvm::ArrayRef<Attribute> getAll() const { return attributes_; }
  bool empty() const { return attributes_.empty(); }
  bool contains(AttributeKind kind) const { return kinds_[unsigned(kind)]; }
  bool contains(llvm::StringRef key) const { return find(key) != nullptr; }
  const Attribute* find(AttributeKind kind) const { return contains(kind) ? search({.kind = kind}) : nullptr; }
  const Attribute* find(llvm::StringRef key) const {
    return contains(AttributeKind::String) ? search({.key = key}) : nullptr;
  }

  /// Returns the value of the string attribute `key`, which is empty if the attribute is absent.
  llvm::StringRef getString(llvm::StringRef key) const {
    const Attribute* attribute = find(key);
    return attribute != nullptr ? attribute->value : llvm::StringRef();
  }
  const Type* getType(AttributeKind kind) const { return contains(kind) ? find(kind)->type : nullptr; }
  llvm::MaybeAlign getAlignment() const {
    return llvm::MaybeAlign(contains(AttributeKind::Alignment) ? find(AttributeKind::Alignment)->integer : 0);
  }

 private:
  const Attribute* search(const Attribute& pattern) const;

  std::bitset<size_t(AttributeKind::Count)> kinds_;
  llvm::ArrayRef<Attribute> attributes_;
};

inline constexpr AttributeSet kNoAttributes;

struct AttributeList {
  const AttributeSet& getParameter(size_t index) const {
    return index < parameters.size() ? parameters[index] : kNoAttributes;
  }

  AttributeSet function;
  AttributeSet result;
  llvm::ArrayRef<AttributeSet> parameters;  // may be shorter than the parameter list
};

inline constexpr AttributeList kEmptyAttributeList;

}  // namespace riptide::source
