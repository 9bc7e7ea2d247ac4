// Converts LLVM's types, constants and attributes, each at most once.
//
// Converters of different bodies run in parallel, so they call nothing that changes the LLVMContext or that fills a
// cache in it, such as Constant::getAggregateElement.
#pragma once

#include <llvm/IR/Attributes.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Operator.h>

#include "frontend/source/value_pool.h"

namespace riptide::source {

class Converter {
 public:
  /// `parent` is the converter of the module level, which no longer changes, or null for that converter itself.
  Converter(ValuePool& pool, const Converter* parent) : pool_(pool), parent_(parent) {}

  const Type* convertType(const llvm::Type* type) {
    const Type* known = findType(type);
    return known != nullptr ? known : convertNewType(type);
  }
  const Value* convertConstant(const llvm::Constant* constant);
  const AttributeList* convertAttributes(llvm::AttributeList list);
  /// Sets the flags and the `elementType` of a getelementptr, for an instruction or a constant expression.
  void convertOperatorFields(const llvm::Operator& source, Operation& operation);

  // These two record a conversion that the caller has made.
  void addType(const llvm::Type& source, const Type& type) { types_[&source] = &type; }
  void addGlobal(const llvm::Constant& source, const Value& global) { constants_[&source] = &global; }

 private:
  const Type* findType(const llvm::Type* type) const;
  const Type* convertNewType(const llvm::Type* root);
  const Type* createType(const llvm::Type& type);
  const Value* findConstant(const llvm::Constant* constant) const;
  const Value* createConstant(const llvm::Constant& constant);
  const Value* createNumber(const llvm::Constant& constant, const llvm::APInt& bits);
  Attribute convertAttribute(llvm::Attribute source);
  AttributeSet convertAttributeSet(llvm::AttributeSet set);

  ValuePool& pool_;
  const Converter* parent_;
  llvm::SmallDenseMap<const llvm::Type*, const Type*, 32> types_;
  llvm::SmallDenseMap<const llvm::Constant*, const Value*, 32> constants_;  // except numbers
  llvm::SmallDenseMap<llvm::AttributeList, const AttributeList*, 16> attributeLists_;
};

/// `opcode` is that of an instruction or a constant expression.
Opcode convertOpcode(unsigned opcode);

}  // namespace riptide::source
