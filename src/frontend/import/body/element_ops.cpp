// Imports insertvalue, extractvalue, insertelement, extractelement and shufflevector, which select among value
// parts.
#include "frontend/import/body/body_importer.h"
#include "lower/dynamic_indexing.h"

namespace riptide::import {

/// Returns true if operand `operandIndex` of `user` is a constant, in-bounds index into the vector in operand 0.
static bool isConstantIndex(const source::Operation& user, unsigned operandIndex) {
  const auto* index = llvm::dyn_cast<source::Number>(user.getOperand(operandIndex));
  const source::Type* vector = user.getOperand(0)->type;
  return index != nullptr && vector->kind == TypeKind::Vector && index->getBits().ult(vector->memberCount);
}

static bool isConstantIndexInsertion(const source::Operation& user) {
  return user.opcode == Opcode::InsertValue || (user.opcode == Opcode::InsertElement && isConstantIndex(user, 2));
}

bool BodyImporter::isDeferredInsertion(const source::Value& value) {
  if (!isOneOf<Opcode::InsertValue, Opcode::InsertElement>(value.opcode) || !value.isLocal) return false;
  if (deferredInsertions_.empty()) {
    deferredInsertions_.resize(body_.getValueCount());
    for (const source::Operation* next : body_.getInstructions()) {
      if (!isConstantIndexInsertion(*next)) continue;
      const auto* insertion = llvm::dyn_cast<source::Operation>(next->getOperand(0));
      if (insertion != nullptr && insertion->isLocal && insertion->useCount == 1 &&
          insertion->block == next->block && isConstantIndexInsertion(*insertion))
        deferredInsertions_.set(insertion->id);
    }
  }
  return deferredInsertions_[value.id];
}

/// Returns the index of the first part of the member or element that the constant-index insertion or extraction
/// `user` selects.
size_t BodyImporter::getIndexedPartOffset(const source::Operation& user) {
  const source::Type* type = user.getOperand(0)->type;
  if (type->isVector()) {
    const auto* index = llvm::cast<source::Number>(user.getOperand(user.operandCount - 1));
    return index->getUnsigned() * getTypeLayout(type).getPartsPerElement();
  }
  size_t first = 0;
  for (const uint32_t index : user.getIndices()) {
    first += getMemberPartIndex(type, index);
    type = type->getMemberType(index);
  }
  return first;
}

void BodyImporter::importInsertionChain(const source::Operation& last, Values& out) {
  llvm::SmallVector<const source::Operation*, 16> chain{&last};
  while (isDeferredInsertion(*chain.back()->getOperand(0)))
    chain.push_back(llvm::cast<source::Operation>(chain.back()->getOperand(0)));
  llvm::append_range(out, getParts(chain.back()->getOperand(0)));
  for (const source::Operation* insertion : llvm::reverse(chain))
    std::ranges::copy(getParts(insertion->getOperand(1)), out.begin() + getIndexedPartOffset(*insertion));
}

void BodyImporter::importElementOp(const source::Operation& user, Opcode opcode, Values& out) {
  if (isConstantIndexInsertion(user)) return importInsertionChain(user, out);
  const ValueParts aggregate = getParts(user.getOperand(0));
  if (opcode == Opcode::ExtractValue || (opcode == Opcode::ExtractElement && isConstantIndex(user, 1)))
    return llvm::append_range(out, aggregate.slice(getIndexedPartOffset(user), getPartCount(user.type)));
  const TypeLayout layout = getTypeLayout(user.getOperand(0)->type);
  const size_t width = layout.getPartsPerElement();
  if (opcode == Opcode::ShuffleVector) {
    const ValueParts other = getParts(user.getOperand(1));
    for (unsigned i = 0, count = getTypeLayout(user.type).elementCount; i < count; ++i) {
      const int64_t index = getMaskElement(*user.getOperand(2), i);
      if (index < 0)
        out.append(width, builder_.createUndef(layout.getPartType()));
      else
        llvm::append_range(out, (unsigned(index) < layout.elementCount ? aggregate : other)
                                    .slice(index % layout.elementCount * width, width));
    }
    return;
  }
  const bool isInsert = opcode == Opcode::InsertElement;
  const ValueParts inserted = isInsert ? getParts(user.getOperand(1)) : ValueParts();
  const Value index =
      integerOps_.extendOrTruncate(getInteger(user.getOperand(isInsert ? 2 : 1)), 32, false).getLowLimb();
  if ((layout.elementBits == 8 || layout.elementBits == 16) && layout.elementCount > 2 &&
      !function_.isConst(index)) {
    Values dwords = packDwords(aggregate, layout);
    if (!isInsert) return out.push_back(lower::createPackedExtract(builder_, dwords, layout.elementBits, index));
    return unpackDwords(lower::createPackedInsert(builder_, dwords, layout.elementBits, index, inserted[0]), layout,
                        out);
  }
  if (isInsert) llvm::append_range(out, aggregate);
  for (unsigned part = 0; part < width; ++part) {
    if (isInsert)
      out = lower::createIndexedInsert(builder_, {out, unsigned(width), part, index}, inserted[part]);
    else
      out.push_back(lower::createIndexedExtract(builder_, {aggregate, unsigned(width), part, index}));
  }
}

}  // namespace riptide::import
