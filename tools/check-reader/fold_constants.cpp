#include "fold_constants.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "frontend/llvm_module/converter.h"
#include "frontend/source/global.h"

namespace riptide::check_reader {

using namespace source;

/// Converts types and constants to LLVM's. Each method returns null for one that it cannot convert.
class ConstantFolder::Exporter {
 public:
  explicit Exporter(ValuePool& pool) : importer(pool, nullptr) {}

  llvm::Constant* exportConstant(const Value& value) {
    if (!constants_.contains(&value)) constants_.try_emplace(&value, createConstant(value));
    return constants_.lookup(&value);
  }

  Converter importer;

 private:
  llvm::Type* exportType(const Type& type) {
    if (const auto found = types_.find(&type); found != types_.end()) return found->second;
    llvm::Type* exported = createType(type);
    if (exported != nullptr) importer.addType(*exported, type);
    return types_[&type] = exported;
  }
  llvm::Type* createType(const Type& type);
  llvm::Constant* createConstant(const Value& value);
  llvm::Constant* createGlobal(const Global& global);
  llvm::Constant* createExpression(const Operation& expression, llvm::ArrayRef<llvm::Constant*> operands);

  llvm::LLVMContext context_;
  llvm::Module module_{"constants", context_};
  llvm::DenseMap<const Type*, llvm::Type*> types_;
  llvm::DenseMap<const Value*, llvm::Constant*> constants_;
};

llvm::Type* ConstantFolder::Exporter::createType(const Type& type) {
  llvm::SmallVector<llvm::Type*> subtypes;
  for (const Type* subtype : type.subtypes) subtypes.push_back(exportType(*subtype));
  if (llvm::is_contained(subtypes, nullptr) || type.isByte || type.isOpaque) return nullptr;
  switch (type.kind) {
    case TypeKind::Half: return llvm::Type::getHalfTy(context_);
    case TypeKind::Bfloat: return llvm::Type::getBFloatTy(context_);
    case TypeKind::Float: return llvm::Type::getFloatTy(context_);
    case TypeKind::Double: return llvm::Type::getDoubleTy(context_);
    case TypeKind::Integer: return llvm::IntegerType::get(context_, type.bitWidth);
    case TypeKind::Pointer: return llvm::PointerType::get(context_, type.addressSpace);
    case TypeKind::Vector:
    case TypeKind::ScalableVector: return llvm::VectorType::get(subtypes[0], type.memberCount, type.isScalable);
    case TypeKind::Array: return llvm::ArrayType::get(subtypes[0], type.memberCount);
    case TypeKind::Struct:
      return type.isIdentified ? llvm::StructType::create(context_, subtypes, type.name, type.isPacked)
                               : llvm::StructType::get(context_, subtypes, type.isPacked);
    default: return nullptr;
  }
}

/// Of a global, folding reads only its alignment and whether it may be null.
llvm::Constant* ConstantFolder::Exporter::createGlobal(const Global& global) {
  auto* variable = new llvm::GlobalVariable(module_, llvm::Type::getInt8Ty(context_), /*isConstant=*/false,
                                            llvm::GlobalValue::LinkageTypes(global.linkage), nullptr, "", nullptr,
                                            llvm::GlobalValue::NotThreadLocal, global.getAddressSpace());
  variable->setAlignment(global.alignment);
  importer.addGlobal(*variable, global);
  return variable;
}

llvm::Constant* ConstantFolder::Exporter::createConstant(const Value& value) {
  llvm::Type* type = exportType(*value.type);
  llvm::SmallVector<llvm::Constant*> operands;
  for (const Value* operand : value.getOperands()) operands.push_back(exportConstant(*operand));
  if (type == nullptr || llvm::is_contained(operands, nullptr)) return nullptr;
  if (const auto* global = llvm::dyn_cast<Global>(&value)) return createGlobal(*global);
  if (const auto* expression = llvm::dyn_cast<Operation>(&value)) return createExpression(*expression, operands);
  switch (value.opcode) {
    case Opcode::Number:
      return llvm::ConstantExpr::getBitCast(llvm::ConstantInt::get(context_, llvm::cast<Number>(value).getBits()),
                                            type);
    case Opcode::Null: return llvm::Constant::getNullValue(type);
    case Opcode::Undef: return llvm::UndefValue::get(type);
    case Opcode::Poison: return llvm::PoisonValue::get(type);
    case Opcode::Data: {
      const auto create = type->isVectorTy() ? llvm::ConstantDataVector::getRaw : llvm::ConstantDataArray::getRaw;
      if (!llvm::ConstantDataSequential::isElementTypeCompatible(type->getContainedType(0))) return nullptr;
      return create(llvm::cast<Data>(value).bytes, value.type->memberCount, type->getContainedType(0));
    }
    case Opcode::Splat:
      return llvm::ConstantVector::getSplat(llvm::cast<llvm::VectorType>(type)->getElementCount(), operands[0]);
    case Opcode::Aggregate:
      if (type->isArrayTy()) return llvm::ConstantArray::get(llvm::cast<llvm::ArrayType>(type), operands);
      if (type->isStructTy()) return llvm::ConstantStruct::get(llvm::cast<llvm::StructType>(type), operands);
      return llvm::ConstantVector::get(operands);
    default: return nullptr;
  }
}

llvm::Constant* ConstantFolder::Exporter::createExpression(const Operation& expression,
                                                           llvm::ArrayRef<llvm::Constant*> operands) {
  using llvm::ConstantExpr;
  unsigned opcode = llvm::Instruction::TermOpsBegin;
  while (getKeyword(expression.opcode) != llvm::Instruction::getOpcodeName(opcode)) ++opcode;
  if (isCast(expression.opcode))
    return ConstantExpr::isSupportedCastOp(opcode)
               ? ConstantExpr::getCast(opcode, operands[0], exportType(*expression.type))
               : nullptr;
  if (isBinaryOperator(expression.opcode)) {
    if (!ConstantExpr::isSupportedBinOp(opcode)) return nullptr;
    unsigned flags = 0;
    if (expression.hasFlag(flag::kNoUnsignedWrap)) flags |= llvm::OverflowingBinaryOperator::NoUnsignedWrap;
    if (expression.hasFlag(flag::kNoSignedWrap)) flags |= llvm::OverflowingBinaryOperator::NoSignedWrap;
    return ConstantExpr::get(opcode, operands[0], operands[1], flags);
  }
  switch (expression.opcode) {
    case Opcode::GetElementPtr: {
      llvm::Type* elementType = exportType(*expression.elementType);
      if (elementType == nullptr) return nullptr;
      llvm::GEPNoWrapFlags flags;
      if (expression.hasFlag(flag::kInBounds)) flags |= llvm::GEPNoWrapFlags::inBounds();
      if (expression.hasFlag(flag::kNoSignedWrap)) flags |= llvm::GEPNoWrapFlags::noUnsignedSignedWrap();
      if (expression.hasFlag(flag::kNoUnsignedWrap)) flags |= llvm::GEPNoWrapFlags::noUnsignedWrap();
      return ConstantExpr::getGetElementPtr(elementType, operands[0], operands.drop_front(), flags);
    }
    case Opcode::ExtractElement: return ConstantExpr::getExtractElement(operands[0], operands[1]);
    case Opcode::InsertElement: return ConstantExpr::getInsertElement(operands[0], operands[1], operands[2]);
    case Opcode::ShuffleVector: {
      llvm::SmallVector<int> mask;
      llvm::ShuffleVectorInst::getShuffleMask(operands[2], mask);
      return ConstantExpr::getShuffleVector(operands[0], operands[1], mask);
    }
    default: return nullptr;
  }
}

ConstantFolder::ConstantFolder(ValuePool& pool) : pool_(pool) {}

ConstantFolder::~ConstantFolder() = default;

const Value* ConstantFolder::foldConstant(const Value* value) {
  if (!value->isConstant || value->operandCount == 0) return value;
  if (exporter_ == nullptr) exporter_ = std::make_unique<Exporter>(pool_);
  const llvm::Constant* folded = exporter_->exportConstant(*value);
  return folded != nullptr ? exporter_->importer.convertConstant(folded) : value;
}

}  // namespace riptide::check_reader
