// The global values of a module: functions, variables and aliases.
#pragma once

#include "frontend/source/intrinsics.h"
#include "frontend/source/value.h"

namespace riptide::source {

class BodyBuilder;

// clang-format off
enum class Linkage : uint8_t {
  External, AvailableExternally, LinkOnceAny, LinkOnceOdr, WeakAny, WeakOdr, Appending, Internal, Private,
  ExternalWeak, Common,
};
// clang-format on
enum class Visibility : uint8_t { Default, Hidden, Protected };

/// A Variable, an Alias or an IFunc, or the common part of a Function. Its `type` is a pointer.
struct Global : Value {
  static bool classof(const Value* value) { return isGlobal(value->opcode); }

  unsigned getAddressSpace() const { return type->addressSpace; }
  bool hasLocalLinkage() const { return linkage == Linkage::Internal || linkage == Linkage::Private; }
  /// Returns whether the linker may choose another definition, with different contents.
  bool isInterposable() const {
    return isOneOf<Linkage::LinkOnceAny, Linkage::WeakAny, Linkage::ExternalWeak, Linkage::Common>(linkage);
  }
  bool isDiscardableIfUnused() const {
    return hasLocalLinkage() ||
           isOneOf<Linkage::LinkOnceAny, Linkage::LinkOnceOdr, Linkage::AvailableExternally>(linkage);
  }
  /// Returns whether the code object contains the definition.
  bool isDefinedForLinker() const { return isDefinition && linkage != Linkage::AvailableExternally; }

  llvm::StringRef name;  // empty for a numbered global
  const Type* valueType = nullptr;
  Linkage linkage = Linkage::External;
  Visibility visibility = Visibility::Default;
  bool isDefinition = false;
  bool isDsoLocal = false;  // as written; the upgrade adds the cases that linkage and visibility imply
  bool isThreadLocal = false;
  bool isReadOnly = false;  // a `constant` variable
  bool isExternallyInitialized = false;
  llvm::MaybeAlign alignment;
  TextPosition position = 0;
  llvm::StringRef section;
  const Value* initializer = nullptr;  // or the aliasee, or the resolver
  /// Those of a function definition are in its Body instead, because bitcode stores them there.
  llvm::ArrayRef<Attachment> attachments;
};

struct Function : Global {
  static bool classof(const Value* value) { return value->opcode == Opcode::Function; }

  /// Returns whether the name is reserved for intrinsics. `intrinsic` tells whether it is a known one.
  bool hasIntrinsicName() const { return name.starts_with("llvm."); }
  bool hasAttribute(AttributeKind kind) const { return attributes->function.contains(kind); }
  bool hasAttribute(llvm::StringRef key) const { return attributes->function.contains(key); }

  const AttributeList* attributes = &kEmptyAttributeList;
  CallingConvention callingConvention = CallingConvention::C;

  // upgradeModule sets these fields. It also replaces the attributes of an intrinsic with the range of its result.
  intrinsic::Id intrinsic = intrinsic::not_intrinsic;
  uint8_t callUpgrade = 0;             // for upgradeBody; 0 if calls of this function need none
  bool hasInvalidSignature = false;    // an intrinsic that may be declared, but not called
  bool hasUnsafeFpAtomics = false;     // a definition had the attribute "amdgpu-unsafe-fp-atomics"
  uint32_t immediateArgumentMask = 0;  // the arguments of an intrinsic that must be constants
  llvm::StringRef intrinsicName;       // without the type suffixes; empty for `not_intrinsic`

  bool hasGarbageCollector = false;
  bool hasPrefixOrPrologue = false;
  const Value* personality = nullptr;

  uint64_t bodyHandle = 0;  // locates the body for the decoder
  /// If not null, generates the body in place of the decoder.
  void (*generateBody)(const Function&, BodyBuilder&) = nullptr;
};

/// Returns the function that `call` calls directly and with its declared type, or null.
inline const Function* getCalledFunction(const Operation& call) {
  const auto* callee = llvm::dyn_cast<Function>(call.getCallee());
  return callee != nullptr && callee->valueType == call.elementType ? callee : nullptr;
}

/// Returns the intrinsic that `operation` calls, or `not_intrinsic`.
inline intrinsic::Id getIntrinsic(const Operation& operation) {
  const Function* callee = isCall(operation.opcode) ? getCalledFunction(operation) : nullptr;
  return callee != nullptr ? callee->intrinsic : intrinsic::not_intrinsic;
}

/// Returns the name of the intrinsic that `call` calls, without its type suffixes. It is empty for another callee.
inline llvm::StringRef getBaseName(const Operation& call) {
  const Function* callee = getCalledFunction(call);
  return callee != nullptr ? callee->intrinsicName : llvm::StringRef();
}

}  // namespace riptide::source
