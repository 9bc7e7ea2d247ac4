#include "frontend/llvm_module/converter.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/GlobalValue.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/ModRef.h>

namespace riptide::source {
namespace {

/// Calls `convert` for `root` and for each node that it reaches and that is not `isConverted`, operands first.
template <typename Node>
void convertInPostorder(const Node* root, auto getOperands, auto isConverted, auto convert) {
  llvm::SmallVector<const Node*, 16> stack{root};
  while (!stack.empty()) {
    const Node* node = stack.back();
    if (isConverted(node)) {
      stack.pop_back();
      continue;
    }
    const size_t oldSize = stack.size();
    for (const Node* operand : getOperands(*node))
      if (!isConverted(operand)) stack.push_back(operand);
    if (stack.size() == oldSize) convert(*node);
  }
}

/// Returns the operands that the SourceModule records for `constant`.
llvm::SmallVector<const llvm::Constant*, 8> getConstantOperands(const llvm::Constant& constant) {
  llvm::SmallVector<const llvm::Constant*, 8> operands;
  if (!llvm::isa<llvm::ConstantAggregate, llvm::ConstantExpr, llvm::NoCFIValue>(constant)) return operands;
  for (const llvm::Value* operand : constant.operand_values())
    operands.push_back(llvm::cast<llvm::Constant>(operand));
  const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(&constant);
  if (expression != nullptr && expression->getOpcode() == llvm::Instruction::ShuffleVector)
    operands.push_back(expression->getShuffleMaskForBitcode());
  return operands;
}

/// Returns AttributeKind::String for a kind that attributes.def lacks.
AttributeKind convertAttributeKind(llvm::Attribute::AttrKind kind) {
  static const auto kKinds = [] {
    std::array<AttributeKind, llvm::Attribute::EndAttrKinds> kinds{};
    for (unsigned code = 1; code < unsigned(AttributeKind::Count); ++code)
      kinds[llvm::Attribute::getAttrKindFromName(getKeyword(AttributeKind(code)))] = AttributeKind(code);
    return kinds;
  }();
  return kKinds[kind];
}

uint64_t convertMemoryEffects(llvm::MemoryEffects effects) {
  using enum llvm::IRMemLocation;
  uint64_t bits = 0;
  for (const llvm::IRMemLocation location : llvm::MemoryEffects::locations()) {
    const uint64_t readBit = location == ArgMem                   ? memory_effect::kReadsArguments
                             : isOneOf<ErrnoMem, Other>(location) ? memory_effect::kReadsOther
                                                                  : memory_effect::kReadsInaccessible;
    if (llvm::isRefSet(effects.getModRef(location))) bits |= readBit;
    if (llvm::isModSet(effects.getModRef(location))) bits |= readBit << 1;
  }
  return bits;
}

}  // namespace

Opcode convertOpcode(unsigned opcode) {
  // The keywords in opcodes.def are LLVM's names for the opcodes.
  static const auto kOpcodes = [] {
    std::array<Opcode, llvm::Instruction::OtherOpsEnd> opcodes{};
    for (unsigned source = llvm::Instruction::TermOpsBegin; source < opcodes.size(); ++source) {
      const llvm::StringRef name = llvm::Instruction::getOpcodeName(source);
      for (unsigned code = unsigned(Opcode::Ret); code < unsigned(Opcode::Count); ++code)
        if (getKeyword(Opcode(code)) == name) opcodes[source] = Opcode(code);
    }
    return opcodes;
  }();
  if (!isOperation(kOpcodes[opcode])) throwInvalidIr("the LLVM opcode " + llvm::Twine(opcode) + " is unknown");
  return kOpcodes[opcode];
}

const Type* Converter::findType(const llvm::Type* type) const {
  TypeTable& table = pool_.types;
  switch (type->getTypeID()) {
    case llvm::Type::IntegerTyID: return table.getInteger(type->getIntegerBitWidth());
    case llvm::Type::PointerTyID: return table.getPointer(llvm::cast<llvm::PointerType>(type)->getAddressSpace());
    case llvm::Type::VoidTyID: return table.getVoid();
    case llvm::Type::LabelTyID: return table.getPrimitive(TypeKind::Label);
    case llvm::Type::MetadataTyID: return table.getPrimitive(TypeKind::Metadata);
    case llvm::Type::TokenTyID: return table.getPrimitive(TypeKind::Token);
    case llvm::Type::X86_AMXTyID: return table.getPrimitive(TypeKind::X86Amx);
    case llvm::Type::HalfTyID: return table.getPrimitive(TypeKind::Half);
    case llvm::Type::BFloatTyID: return table.getPrimitive(TypeKind::Bfloat);
    case llvm::Type::FloatTyID: return table.getPrimitive(TypeKind::Float);
    case llvm::Type::DoubleTyID: return table.getPrimitive(TypeKind::Double);
    case llvm::Type::X86_FP80TyID: return table.getPrimitive(TypeKind::X86Fp80);
    case llvm::Type::FP128TyID: return table.getPrimitive(TypeKind::Fp128);
    case llvm::Type::PPC_FP128TyID: return table.getPrimitive(TypeKind::PpcFp128);
    case llvm::Type::TargetExtTyID: return table.getTargetExtension(type->getTargetExtName());
    default: break;
  }
  const Type* inherited = parent_ != nullptr ? parent_->types_.lookup(type) : nullptr;
  return inherited != nullptr ? inherited : types_.lookup(type);
}

const Type* Converter::convertNewType(const llvm::Type* root) {
  convertInPostorder(
      root, [](const llvm::Type& type) { return type.subtypes(); },
      [&](const llvm::Type* type) { return findType(type) != nullptr; },
      [&](const llvm::Type& type) { types_.try_emplace(&type, createType(type)); });
  return findType(root);
}

const Type* Converter::createType(const llvm::Type& type) {
  TypeTable& table = pool_.types;
  llvm::SmallVector<const Type*, 16> subtypes;
  for (const llvm::Type* subtype : type.subtypes()) subtypes.push_back(findType(subtype));
  if (const auto* vector = llvm::dyn_cast<llvm::VectorType>(&type)) {
    const llvm::ElementCount count = vector->getElementCount();
    return table.getVector(subtypes[0], count.getKnownMinValue(), count.isScalable());
  }
  if (type.isArrayTy()) return table.getArray(subtypes[0], type.getArrayNumElements());
  if (type.isFunctionTy()) return table.getFunction(subtypes, type.isFunctionVarArg());
  const auto* structure = llvm::dyn_cast<llvm::StructType>(&type);
  if (structure == nullptr) throwInvalidIr("the LLVM type ID " + llvm::Twine(type.getTypeID()) + " is unknown");
  if (structure->isLiteral()) return table.getStruct(subtypes, structure->isPacked());
  Type* identified = table.createIdentifiedStruct(structure->getName());
  if (!structure->isOpaque()) table.setBody(*identified, subtypes, structure->isPacked());
  return identified;
}

const Value* Converter::findConstant(const llvm::Constant* constant) const {
  const Value* inherited = parent_ != nullptr ? parent_->constants_.lookup(constant) : nullptr;
  return inherited != nullptr ? inherited : constants_.lookup(constant);
}

/// LLVM's number classes also represent splats.
const Value* Converter::createNumber(const llvm::Constant& constant, const llvm::APInt& bits) {
  const Type* type = convertType(constant.getType());
  const Value* number = pool_.createNumber(type->getScalarType(), bits);
  return type->isVector() ? pool_.createSplat(type, number) : number;
}

const Value* Converter::convertConstant(const llvm::Constant* constant) {
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(constant))
    return createNumber(*constant, integer->getValue());
  if (const auto* number = llvm::dyn_cast<llvm::ConstantFP>(constant))
    return createNumber(*constant, number->getValueAPF().bitcastToAPInt());
  if (const Value* known = findConstant(constant)) return known;
  convertInPostorder(
      constant, getConstantOperands,
      [&](const llvm::Constant* next) {
        return llvm::isa<llvm::ConstantInt, llvm::ConstantFP>(next) || findConstant(next) != nullptr;
      },
      [&](const llvm::Constant& next) { constants_.try_emplace(&next, createConstant(next)); });
  return findConstant(constant);
}

/// Each operand of `constant` is a number or is already converted.
const Value* Converter::createConstant(const llvm::Constant& constant) {
  const Type* type = convertType(constant.getType());
  if (llvm::isa<llvm::PoisonValue>(constant)) return pool_.createPoison(type);
  if (llvm::isa<llvm::UndefValue>(constant)) return pool_.createUndef(type);
  if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(&constant))
    return pool_.createData(type, data->getRawDataValues());
  if (llvm::isa<llvm::ConstantData>(constant)) return pool_.createZero(type);
  if (llvm::isa<llvm::GlobalValue>(constant))
    throwInvalidIr("the global '" + constant.getName() + "' belongs to another module");

  llvm::SmallVector<const Value*, 8> operands;
  for (const llvm::Constant* operand : getConstantOperands(constant)) operands.push_back(convertConstant(operand));
  if (llvm::isa<llvm::ConstantAggregate>(constant)) return pool_.createAggregate(type, operands);
  if (llvm::isa<llvm::NoCFIValue>(constant)) return operands[0];
  const auto* expression = llvm::dyn_cast<llvm::Operator>(&constant);
  if (expression == nullptr) return pool_.createOtherConstant(type);
  Operation fields{{.opcode = convertOpcode(expression->getOpcode()), .type = type}};
  convertOperatorFields(*expression, fields);
  return pool_.createExpression(fields, operands);
}

void Converter::convertOperatorFields(const llvm::Operator& source, Operation& operation) {
  const auto setFlag = [&](uint16_t mask, bool isSet) {
    if (isSet) operation.flags |= mask;
  };
  if (operation.opcode == Opcode::GetElementPtr) {
    const auto& gep = llvm::cast<llvm::GEPOperator>(source);
    operation.elementType = convertType(gep.getSourceElementType());
    setFlag(flag::kInBounds, gep.isInBounds());
    setFlag(flag::kNoSignedWrap, gep.hasNoUnsignedSignedWrap());
    setFlag(flag::kNoUnsignedWrap, gep.hasNoUnsignedWrap());
    return;
  }
  if (source.getRawSubclassOptionalData() == 0) return;
  if (const auto* overflowing = llvm::dyn_cast<llvm::OverflowingBinaryOperator>(&source)) {
    setFlag(flag::kNoSignedWrap, overflowing->hasNoSignedWrap());
    setFlag(flag::kNoUnsignedWrap, overflowing->hasNoUnsignedWrap());
  } else if (const auto* floatOperator = llvm::dyn_cast<llvm::FPMathOperator>(&source)) {
    for (const auto& [mask, isSet] : {std::pair(fast_math::kReassociate, floatOperator->hasAllowReassoc()),
                                      std::pair(fast_math::kNoNans, floatOperator->hasNoNaNs()),
                                      std::pair(fast_math::kNoInfinities, floatOperator->hasNoInfs()),
                                      std::pair(fast_math::kNoSignedZeros, floatOperator->hasNoSignedZeros()),
                                      std::pair(fast_math::kReciprocal, floatOperator->hasAllowReciprocal()),
                                      std::pair(fast_math::kContract, floatOperator->hasAllowContract()),
                                      std::pair(fast_math::kApproximate, floatOperator->hasApproxFunc())})
      if (isSet) operation.fastMathFlags |= mask;
  } else if (const auto* truncation = llvm::dyn_cast<llvm::TruncInst>(&source)) {
    setFlag(flag::kNoSignedWrap, truncation->hasNoSignedWrap());
    setFlag(flag::kNoUnsignedWrap, truncation->hasNoUnsignedWrap());
  } else if (const auto* exact = llvm::dyn_cast<llvm::PossiblyExactOperator>(&source)) {
    setFlag(flag::kExact, exact->isExact());
  } else if (const auto* disjoint = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&source)) {
    setFlag(flag::kDisjoint, disjoint->isDisjoint());
  } else if (const auto* extension = llvm::dyn_cast<llvm::PossiblyNonNegInst>(&source)) {
    setFlag(flag::kNonNegative, extension->hasNonNeg());
  } else if (const auto* compare = llvm::dyn_cast<llvm::ICmpInst>(&source)) {
    setFlag(flag::kSameSign, compare->hasSameSign());
  }
}

Attribute Converter::convertAttribute(llvm::Attribute source) {
  if (source.isStringAttribute()) return {.key = source.getKindAsString(), .value = source.getValueAsString()};
  Attribute attribute{.kind = convertAttributeKind(source.getKindAsEnum())};
  if (attribute.kind == AttributeKind::String)
    throwInvalidIr("the attribute '" + llvm::Attribute::getNameFromAttrKind(source.getKindAsEnum()) +
                   "' is unknown");
  switch (getPayload(attribute.kind)) {
    case AttributePayload::None:
    case AttributePayload::Ignored: break;
    case AttributePayload::Integer:
    case AttributePayload::Alignment:
    case AttributePayload::Denormals: attribute.integer = source.getValueAsInt(); break;
    case AttributePayload::Memory: attribute.integer = convertMemoryEffects(source.getMemoryEffects()); break;
    case AttributePayload::Type:
      if (const llvm::Type* type = source.getValueAsType()) attribute.type = convertType(type);
      break;
    case AttributePayload::Range: {
      const llvm::ConstantRange& range = source.getValueAsConstantRange();
      attribute.type = pool_.types.getInteger(range.getBitWidth());
      if (range.getBitWidth() > 64) break;
      attribute.integer = range.getLower().getZExtValue();
      attribute.upperBound = range.getUpper().getZExtValue();
    }
  }
  return attribute;
}

AttributeSet Converter::convertAttributeSet(llvm::AttributeSet set) {
  if (!set.hasAttributes()) return {};
  llvm::SmallVector<Attribute, 32> attributes;
  for (const llvm::Attribute attribute : set) attributes.push_back(convertAttribute(attribute));
  return {attributes, pool_.arena};
}

const AttributeList* Converter::convertAttributes(llvm::AttributeList list) {
  if (list.isEmpty()) return &kEmptyAttributeList;
  if (parent_ != nullptr)
    if (const AttributeList* inherited = parent_->attributeLists_.lookup(list)) return inherited;
  const AttributeList*& converted = attributeLists_[list];
  if (converted != nullptr) return converted;
  // The sets of the function and of the result precede those of the parameters.
  llvm::SmallVector<AttributeSet, 16> parameters;
  for (unsigned i = 0; i + 2 < list.getNumAttrSets(); ++i)
    parameters.push_back(convertAttributeSet(list.getParamAttrs(i)));
  converted = new (pool_.arena)
      AttributeList{convertAttributeSet(list.getFnAttrs()), convertAttributeSet(list.getRetAttrs()),
                    pool_.copyArray<AttributeSet>(parameters)};
  return converted;
}

}  // namespace riptide::source
