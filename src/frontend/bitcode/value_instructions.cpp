// The records of the instructions that only compute a value from their operands.
#include "frontend/bitcode/body_decoder.h"

namespace riptide::source::bitcode {

void BodyDecoder::decodeUnary() {
  const Value* operand = readTypedValue().value;
  readOptionalFlags(*appendInstruction(decodeUnaryOpcode(record_.readOperand()), operand->type, nullptr, operand));
}

void BodyDecoder::decodeBinary() {
  const Value* left = readTypedValue().value;
  const Value* right = readValue(left->type);
  const Opcode opcode = decodeBinaryOpcode(record_.readOperand(), *left->type);
  readOptionalFlags(*appendInstruction(opcode, left->type, nullptr, {left, right}));
}

void BodyDecoder::decodeCast() {
  const Value* operand = readTypedValue().value;
  const TypeEntry& type = readType();
  readOptionalFlags(*appendInstruction(decodeCastOpcode(record_.readOperand()), type.type, &type, operand));
}

void BodyDecoder::decodeCompare() {
  const Value* left = readTypedValue().value;
  const Value* right = readValue(left->type);
  Operation& compare =
      *appendInstruction(getCompareOpcode(*left->type), pool_.getCompareType(left->type), nullptr, {left, right});
  compare.predicate = decodePredicate(record_.readOperand(), compare.opcode);
  readOptionalFlags(compare);
}

void BodyDecoder::decodeSelect() {
  const auto [ifTrue, typeEntry] = readTypedValue();
  const Value* ifFalse = readValue(ifTrue->type);
  const Value* condition =
      getCode() == FunctionCode::SelectOld ? readValue(pool_.types.getInteger(1)) : readTypedValue().value;
  readOptionalFlags(*appendInstruction(Opcode::Select, ifTrue->type, typeEntry, {condition, ifTrue, ifFalse}));
}

void BodyDecoder::decodePhi() {
  const TypeEntry& type = readType();
  operands_.clear();
  indices_.clear();
  while (record_.getRemainingCount() >= 2) {
    // Forward references are common here, so their distances are signed instead of wrapping around.
    const uint64_t operand = tables_.hasRelativeIds ? uint64_t(record_.readSignedOperand()) : record_.readOperand();
    operands_.push_back(getValue(getAbsoluteId(operand), type.type));
    indices_.push_back(readBlock());
  }
  Operation& phi = *appendInstruction(Opcode::Phi, type.type, &type, operands_);
  builder_.setIndices(phi, indices_);
  readOptionalFlags(phi);
}

void BodyDecoder::decodeExtractElement() {
  const auto [vector, typeEntry] = readTypedValue();
  const Value* index = readTypedValue().value;
  appendInstruction(Opcode::ExtractElement, ValuePool::getVectorElementType(vector->type),
                    TypeEntry::findSubtype(typeEntry), {vector, index});
}

void BodyDecoder::decodeInsertElement() {
  const auto [vector, typeEntry] = readTypedValue();
  const Value* element = readValue(ValuePool::getVectorElementType(vector->type));
  const Value* index = readTypedValue().value;
  appendInstruction(Opcode::InsertElement, vector->type, typeEntry, {vector, element, index});
}

void BodyDecoder::decodeShuffle() {
  const auto [first, typeEntry] = readTypedValue();
  const Value* second = readValue(first->type);
  const Value* mask = readTypedValue().value;
  const Type* type = pool_.getShuffleType(first->type, mask->type);
  appendInstruction(Opcode::ShuffleVector, type,
                    tables_.types.deriveEntry(type, TypeEntry::findSubtype(typeEntry), pool_),
                    {first, second, mask});
}

void BodyDecoder::decodeAggregateAccess() {
  const auto [aggregate, typeEntry] = readTypedValue();
  const Value* member = getCode() == FunctionCode::InsertValue ? readTypedValue().value : nullptr;
  const TypeEntry* memberEntry = typeEntry;
  indices_.clear();
  for (const uint64_t index : record_.readRemainingOperands()) {
    indices_.push_back(checkUint32(index, "the member index"));
    memberEntry = TypeEntry::findMember(memberEntry, index);
  }
  const Type* memberType = ValuePool::getIndexedType(aggregate->type, indices_);
  Operation* access = member != nullptr
                          ? appendInstruction(Opcode::InsertValue, aggregate->type, typeEntry, {aggregate, member})
                          : appendInstruction(Opcode::ExtractValue, memberType, memberEntry, aggregate);
  builder_.setIndices(*access, indices_);
}

void BodyDecoder::decodeFreeze() {
  const auto [operand, typeEntry] = readTypedValue();
  appendInstruction(Opcode::Freeze, operand->type, typeEntry, operand);
}

void BodyDecoder::decodeVaArg() {
  const Value* list = readValue(readType().type);
  const TypeEntry& type = readType();
  appendInstruction(Opcode::VaArg, type.type, &type, list);
}

}  // namespace riptide::source::bitcode
