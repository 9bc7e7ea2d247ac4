#include "frontend/source/value_pool.h"

namespace riptide::source {
namespace {

/// Returns the size of an element if `type` can be that of a Data constant, and otherwise 0.
size_t getDataElementBytes(const Type& type) {
  if (!type.isArray() && type.kind != TypeKind::Vector) return 0;
  const unsigned width = type.getMemberType()->bitWidth;
  return width == 8 || width == 16 || width == 32 || width == 64 ? width / 8 : 0;
}

void checkNumberType(const Type& type) {
  if (type.bitWidth == 0) throwInvalidIr("a numeric constant does not have an integer or floating-point type");
}

}  // namespace

Value* ValuePool::createLeaf(Opcode opcode, const Type* type) {
  using enum TypeKind;
  if (isOneOf<Void, Label, Metadata, Function>(type->kind))
    throwInvalidIr("a constant has void, label, metadata or function type");
  return new (arena) Value{.opcode = opcode, .isConstant = true, .type = type};
}

void ValuePool::setConstantOperands(Value& constant, llvm::ArrayRef<const Value*> operands) {
  constant.isConstant = true;
  constant.id = 1;
  for (const Value* operand : operands) {
    if (!operand->isConstant) throwInvalidIr("an operand of a constant is not a constant");
    if (!isGlobal(operand->opcode)) constant.id = std::max(constant.id, operand->id + 1);
  }
  if (constant.id > kMaxNestingDepth)
    throwInvalidIr("a constant is nested more than " + llvm::Twine(kMaxNestingDepth) + " deep");
  constant.operands = copyArray(operands).data();
  constant.operandCount = uint32_t(operands.size());
}

const Number* ValuePool::createNumber(const Type* type, int64_t bits) {
  checkNumberType(*type);
  return new (arena) Number{{.opcode = Opcode::Number, .isConstant = true, .type = type},
                            llvm::SignExtend64(bits, std::min(type->bitWidth, 64U))};
}

const Number* ValuePool::createNumber(const Type* type, const llvm::APInt& bits) {
  checkNumberType(*type);
  if (bits.isSignedIntN(64)) return createNumber(type, bits.getSExtValue());
  const llvm::APInt resized = bits.sextOrTrunc(type->bitWidth);
  if (resized.isSignedIntN(64)) return createNumber(type, resized.getSExtValue());
  const uint64_t* words = copyArray(llvm::ArrayRef(resized.getRawData(), resized.getNumWords())).data();
  return new (arena) Number{{.opcode = Opcode::Number, .isConstant = true, .type = type}, int64_t(words[0]), words};
}

const Value* ValuePool::createZero(const Type* type) {
  return type->bitWidth != 0 ? createNumber(type, 0) : createLeaf(Opcode::Null, type);
}

const Value* ValuePool::createData(const Type* type, llvm::StringRef bytes) {
  const size_t elementBytes = getDataElementBytes(*type);
  if (elementBytes == 0 || bytes.size() % elementBytes != 0 || bytes.size() / elementBytes != type->memberCount)
    throwInvalidIr("the " + llvm::Twine(bytes.size()) + " bytes of a constant do not match its type");
  if (bytes.find_first_not_of('\0') == llvm::StringRef::npos) return createZero(type);
  Data data{{.opcode = Opcode::Data, .isConstant = true, .type = type}, bytes};
  if (type->isVector() && bytes.drop_front(elementBytes) == bytes.drop_back(elementBytes))
    return createSplat(type, createNumber(type->getMemberType(), int64_t(data.getElement(0))));
  return new (arena) Data(data);
}

const Value* ValuePool::createAggregate(const Type* type, llvm::ArrayRef<const Value*> members) {
  if ((!type->isAggregate() && type->kind != TypeKind::Vector) || type->isOpaque ||
      members.size() != type->memberCount)
    throwInvalidIr("the " + llvm::Twine(members.size()) + " members of a constant do not match its type");
  for (auto [index, member] : llvm::enumerate(members))
    if (member->type != type->getMemberType(index))
      throwInvalidIr("member " + llvm::Twine(index) +
                     " of a constant does not have the type that is declared for it");

  const auto areAll = [&](Opcode opcode) {
    return llvm::all_of(members, [&](const Value* member) { return member->opcode == opcode; });
  };
  if (llvm::all_of(members, std::mem_fn(&Value::isZero))) return createZero(type);
  if (areAll(Opcode::Poison)) return createPoison(type);
  if (areAll(Opcode::Undef)) return createUndef(type);
  if (const size_t elementBytes = getDataElementBytes(*type); elementBytes != 0 && areAll(Opcode::Number)) {
    char* bytes = arena.Allocate<char>(members.size() * elementBytes);
    for (auto [index, member] : llvm::enumerate(members))
      std::memcpy(bytes + index * elementBytes, &llvm::cast<Number>(member)->low, elementBytes);
    return createData(type, {bytes, members.size() * elementBytes});
  }
  const auto equalsFirst = [&](const Value* member) { return areEqual(*member, *members[0]); };
  if (type->isVector() && areAll(Opcode::Number) && llvm::all_of(members, equalsFirst))
    return createSplat(type, members[0]);
  Value* aggregate = createLeaf(Opcode::Aggregate, type);
  setConstantOperands(*aggregate, members);
  return aggregate;
}

const Value* ValuePool::createSplat(const Type* type, const Value* element) {
  if (getVectorElementType(type) != element->type)
    throwInvalidIr("the operand of a splat does not have the vector's element type");
  if (element->isZero()) return createZero(type);
  if (element->isUndefOrPoison()) return createLeaf(element->opcode, type);
  Value* splat = createLeaf(Opcode::Splat, type);
  setConstantOperands(*splat, element);
  return splat;
}

const Value* ValuePool::createExpression(const Operation& fields, llvm::ArrayRef<const Value*> operands) {
  if (fields.opcode == Opcode::BitCast && operands[0]->isConstant && operands[0]->type == fields.type)
    return operands[0];
  auto* expression = new (arena) Operation(fields);
  expression->indices = copyArray<uint32_t>(fields.getIndices()).data();
  setConstantOperands(*expression, operands);
  expressions_.push_back(expression);
  return expression;
}

const Type* ValuePool::getGepType(llvm::ArrayRef<const Value*> operands) {
  const Type* pointerType = operands[0]->type;
  if (!pointerType->getScalarType()->isPointer()) throwInvalidIr("the base of a getelementptr is not a pointer");
  for (const Value* operand : operands)
    if (operand->type->isVector()) return types.getWithShape(operand->type, pointerType->getScalarType());
  return pointerType;
}

const Type* ValuePool::getShuffleType(const Type* vectorType, const Type* maskType) {
  if (!maskType->isVector()) throwInvalidIr("the mask of a shufflevector is not a vector");
  return types.getWithShape(maskType, getVectorElementType(vectorType));
}

const Type* ValuePool::getVectorElementType(const Type* vectorType) {
  if (!vectorType->isVector()) throwInvalidIr("an operand that must be a vector has another type");
  return vectorType->getMemberType();
}

const Type* ValuePool::getIndexedType(const Type* aggregateType, llvm::ArrayRef<uint32_t> indices) {
  if (indices.empty()) throwInvalidIr("an extractvalue or insertvalue has no index");
  const Type* type = aggregateType;
  for (const uint32_t index : indices) {
    if (!type->isAggregate() || index >= type->memberCount)
      throwInvalidIr("the index " + llvm::Twine(index) + " names no member of an array or structure");
    type = type->getMemberType(index);
  }
  return type;
}

}  // namespace riptide::source
