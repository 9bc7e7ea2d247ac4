// The types of LLVM IR, each with its layout. Types are interned, so two are equal if their addresses are.
#pragma once

#include <string>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Alignment.h"
#include "support/enum_set.h"

namespace riptide::source {

enum class TypeKind : uint8_t {
  Void,
  Label,
  Metadata,
  Token,
  X86Amx,
  Half,
  Bfloat,
  Float,
  Double,
  X86Fp80,
  Fp128,
  PpcFp128,
  // The kinds from here on have parameters.
  Integer,
  Pointer,
  Vector,
  ScalableVector,
  Array,
  Struct,
  Function,
  TargetExtension,
};

struct Type {
  bool isVoid() const { return kind == TypeKind::Void; }
  bool isInteger() const { return kind == TypeKind::Integer; }
  bool isInteger(unsigned width) const { return isInteger() && bitWidth == width; }
  bool isFloatingPoint() const {
    using enum TypeKind;
    return isOneOf<Half, Bfloat, Float, Double, X86Fp80, Fp128, PpcFp128>(kind);
  }
  bool isPointer() const { return kind == TypeKind::Pointer; }
  bool isVector() const { return isOneOf<TypeKind::Vector, TypeKind::ScalableVector>(kind); }
  bool isArray() const { return kind == TypeKind::Array; }
  bool isStruct() const { return kind == TypeKind::Struct; }
  bool isAggregate() const { return isArray() || isStruct(); }
  bool isFunction() const { return kind == TypeKind::Function; }

  /// Returns the element type of a vector, and any other type itself.
  const Type* getScalarType() const { return isVector() ? subtypes[0] : this; }
  /// Returns the type of member `index` of a structure, or the element type of an array or vector.
  const Type* getMemberType(uint64_t index = 0) const { return subtypes[isStruct() ? index : 0]; }
  const Type* getReturnType() const { return subtypes[0]; }
  llvm::ArrayRef<const Type*> getParameterTypes() const { return subtypes.drop_front(); }

  uint64_t getStoreSize() const { return (sizeInBits + 7) / 8; }
  /// Returns the byte offset of member `index` of a structure or array.
  uint64_t getMemberOffset(uint64_t index) const {
    return isStruct() ? memberOffsets[index] : index * subtypes[0]->allocSize;
  }

  TypeKind kind = TypeKind::Void;
  bool isByte = false;        // `bN`: an Integer that may also hold the bits of a pointer
  bool isPacked = false;      // Struct
  bool isIdentified = false;  // a Struct that is not interned by its members, whether or not it has a name
  bool isOpaque = false;      // an identified Struct without a body
  bool isVarArg = false;      // Function
  uint32_t bitWidth = 0;      // Integer and floating-point types
  uint32_t addressSpace = 0;  // Pointer
  uint64_t memberCount = 0;   // vectors, Array and Struct
  /// The element type; the members; or the return type and the parameters.
  llvm::ArrayRef<const Type*> subtypes;
  llvm::StringRef name;  // an identified Struct or a TargetExtension

  // The layout. It is valid after TypeTable::computeLayouts, and so in every function body.
  uint16_t depth = 0;    // 1 for a type without subtypes
  bool isSized = false;  // false if the type has no size, or one of more than 2^60 bytes
  bool isScalable = false;
  llvm::Align abiAlign;
  llvm::Align preferredAlign;
  uint32_t indexBitWidth = 0;  // Pointer: the width of an offset
  uint64_t sizeInBits = 0;
  uint64_t allocSize = 0;  // in bytes, with the padding that an array element has
  const uint64_t* memberOffsets = nullptr;
};

/// Returns `type` in LLVM's syntax. Abbreviates it after a few thousand characters.
std::string formatType(const Type& type);

}  // namespace riptide::source
