// Owns the types and values of a module or a body, and creates them.
//
// A constant is created after its operands, so constants have no cycles. Each has one canonical form, whichever
// way the input spells it. Each method throws InvalidIr if its arguments form no valid constant.
#pragma once

#include "frontend/source/type_table.h"
#include "frontend/source/value.h"

namespace riptide::source {

class ValuePool {
 public:
  /// `parentTypes` is null for a module's pool.
  explicit ValuePool(const TypeTable* parentTypes) : types(arena, parentTypes) {}
  ValuePool(const ValuePool&) = delete;
  ValuePool& operator=(const ValuePool&) = delete;

  /// Creates an InlineAsm or a MetadataValue, for the caller to fill in.
  template <typename T>
  T* createValue(Opcode opcode, const Type* type) {
    return new (arena) T{{.opcode = opcode, .type = type}};
  }
  template <typename T>
  llvm::MutableArrayRef<T> copyArray(llvm::ArrayRef<T> elements) {
    if (elements.empty()) return {};
    T* copy = arena.Allocate<T>(elements.size());
    return {copy, std::uninitialized_copy(elements.begin(), elements.end(), copy)};
  }
  llvm::StringRef copyString(llvm::StringRef text) { return text.copy(arena); }

  /// `type` is an integer or floating-point type. `bits` is sign-extended or truncated to its width.
  const Number* createNumber(const Type* type, int64_t bits);
  const Number* createNumber(const Type* type, const llvm::APInt& bits);
  const Value* createZero(const Type* type);
  const Value* createUndef(const Type* type) { return createLeaf(Opcode::Undef, type); }
  const Value* createPoison(const Type* type) { return createLeaf(Opcode::Poison, type); }
  const Value* createOtherConstant(const Type* type) { return createLeaf(Opcode::OtherConstant, type); }
  /// `bytes` holds the elements of the array or vector `type`, and must outlive the pool.
  const Value* createData(const Type* type, llvm::StringRef bytes);
  /// Creates a structure, array or vector.
  const Value* createAggregate(const Type* type, llvm::ArrayRef<const Value*> members);
  const Value* createSplat(const Type* type, const Value* element);
  /// Creates a constant expression with the opcode, type and other fields of `fields`, whose `operands` are
  /// ignored. A cast to the operand's own type, which typed pointers need, gives the operand.
  const Value* createExpression(const Operation& fields, llvm::ArrayRef<const Value*> operands);

  // The result types that the input does not spell out. They check only what they need; the validator checks the
  // rest.
  const Type* getGepType(llvm::ArrayRef<const Value*> operands);
  const Type* getCompareType(const Type* operandType) {
    return types.getWithShape(operandType, types.getInteger(1));
  }
  const Type* getShuffleType(const Type* vectorType, const Type* maskType);
  const Type* getCmpXchgType(const Type* valueType) { return types.getStruct({valueType, types.getInteger(1)}); }
  static const Type* getVectorElementType(const Type* vectorType);
  static const Type* getIndexedType(const Type* aggregateType, llvm::ArrayRef<uint32_t> indices);

  /// Returns every constant expression, operands first, for the validator.
  llvm::ArrayRef<const Operation*> getExpressions() const { return expressions_; }

  Arena arena;
  TypeTable types;

 private:
  Value* createLeaf(Opcode opcode, const Type* type);
  void setConstantOperands(Value& constant, llvm::ArrayRef<const Value*> operands);

  llvm::SmallVector<const Operation*, 0> expressions_;
};

}  // namespace riptide::source
