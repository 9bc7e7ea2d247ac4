// Creates and interns types.
//
// A module's table is read-only once its layouts are computed. Each body has a child table for the types that the
// module lacks, so bodies are decoded in parallel without a lock. Types of different bodies are never compared.
#pragma once

#include <array>

#include "frontend/source/arena.h"
#include "frontend/source/data_layout.h"
#include "frontend/source/type.h"
#include "llvm/ADT/DenseSet.h"

namespace riptide::source {

/// Each method throws InvalidIr if its arguments form no valid type.
class TypeTable {
 public:
  /// `parent` is null for a module's table. Otherwise its layouts must have been computed.
  TypeTable(Arena& arena, const TypeTable* parent);

  /// `kind` must have no parameters.
  const Type* getPrimitive(TypeKind kind) const { return common_->primitives[unsigned(kind)]; }
  const Type* getVoid() const { return getPrimitive(TypeKind::Void); }
  const Type* getInteger(uint64_t bitWidth) {
    const Type* cached = bitWidth < common_->integers.size() ? common_->integers[bitWidth] : nullptr;
    return cached != nullptr ? cached : internInteger(bitWidth, false);
  }
  const Type* getByte(uint64_t bitWidth) { return internInteger(bitWidth, true); }
  const Type* getPointer(uint64_t addressSpace) {
    const Type* cached = addressSpace < common_->pointers.size() ? common_->pointers[addressSpace] : nullptr;
    return cached != nullptr ? cached : internPointer(addressSpace);
  }
  const Type* getVector(const Type* element, uint64_t count, bool isScalable = false);
  /// Returns a vector of `element` if `shape` is a vector, with the same length. Otherwise returns `element`.
  const Type* getWithShape(const Type* shape, const Type* element) {
    return shape->isVector() ? getVector(element, shape->memberCount, shape->kind != TypeKind::Vector) : element;
  }
  const Type* getArray(const Type* element, uint64_t count);
  const Type* getStruct(llvm::ArrayRef<const Type*> members, bool isPacked = false);
  /// `signature` is the return type, followed by the parameter types.
  const Type* getFunction(llvm::ArrayRef<const Type*> signature, bool isVarArg = false);
  /// The parameters are not recorded, because no value of such a type can be compiled.
  const Type* getTargetExtension(llvm::StringRef name);

  /// Creates an opaque structure. `name` must outlive the table, and may be set later. After computeLayouts, and so
  /// in a body's table, setBody must precede every use of the structure.
  Type* createIdentifiedStruct(llvm::StringRef name);
  void setBody(Type& structure, llvm::ArrayRef<const Type*> members, bool isPacked);

  /// Lays out the existing types, and from now on each new one. Rejects a structure that contains itself.
  void computeLayouts(DataLayout dataLayout);

 private:
  struct StructuralInfo : llvm::DenseMapInfo<const Type*> {
    static unsigned getHashValue(const Type* type);
    static bool isEqual(const Type* a, const Type* b);
  };
  /// The types that are found without hashing. Only the module's table writes them.
  struct CommonTypes {
    std::array<const Type*, size_t(TypeKind::Integer)> primitives{};
    std::array<const Type*, 65> integers{};
    std::array<const Type*, 10> pointers{};
  };

  Type* addType(const Type& prototype);
  const Type* internType(const Type& prototype);
  const Type* internInteger(uint64_t bitWidth, bool isByte);
  const Type* internPointer(uint64_t addressSpace);

  Arena& arena_;
  const TypeTable* parent_;
  CommonTypes* common_;
  llvm::DenseSet<const Type*, StructuralInfo> internedTypes_;
  llvm::SmallVector<Type*, 0> typesWithoutLayout_;
  std::optional<DataLayout> dataLayout_;
};

}  // namespace riptide::source
