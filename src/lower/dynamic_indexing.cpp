#include "lower/dynamic_indexing.h"

namespace riptide::lower {
namespace {

using namespace ir;

/// Vectors with fewer elements use a chain of selects, which avoids setting up M0.
constexpr unsigned kMinMovrelElementCount = 6;
/// Larger vectors also use selects, because a relative move needs the whole vector in consecutive registers.
constexpr unsigned kMaxMovrelDwordCount = 32;

bool shouldUseRelativeMove(const Builder& builder, const IndexedElement& element) {
  return (builder.getTarget().hasFeature(Feature::Movrel) ||
          builder.getTarget().hasFeature(Feature::VgprIndexMode)) &&
         !builder.getFunction().isConst(element.index) && builder.getType(element.parts[0]) != Type::Bool &&
         element.parts.size() >= size_t{kMinMovrelElementCount} * element.partsPerElement &&
         element.parts.size() * getDwordCount(builder.getType(element.parts[0])) <= kMaxMovrelDwordCount;
}

/// Calls `visit(part, isSelected)` for each part that `element.index` may select.
template <typename Visit>
void forEachCandidate(Builder& builder, const IndexedElement& element, Visit visit) {
  const uint64_t first = builder.getFunction().isConst(element.index) ? builder[element.index].imm : 0;
  for (uint64_t i = first;
       i < element.parts.size() / element.partsPerElement && i <= builder.getUnsignedMax(element.index); ++i)
    visit(i * element.partsPerElement + element.partIndex, builder.createICmp(kEq, element.index, i));
}

Value extractWithSelects(Builder& builder, const IndexedElement& element) {
  Value result = element.parts[element.partIndex];
  forEachCandidate(builder, element, [&](size_t part, Value isSelected) {
    result = builder.createSelect(isSelected, element.parts[part], result);
  });
  return result;
}

Values insertWithSelects(Builder& builder, const IndexedElement& element, Value value) {
  Values parts(element.parts.begin(), element.parts.end());
  forEachCandidate(builder, element, [&](size_t part, Value isSelected) {
    parts[part] = builder.createSelect(isSelected, value, parts[part]);
  });
  return parts;
}

/// Creates a relative move. Its operands are the tuple, the M0 offset, the unscaled index and, for an insert, the
/// new dword. Its payload is the base dword index in bits 0-7, with the element stride in dwords above it.
Value createRelativeMove(Builder& builder, const IndexedElement& element, Value vector, unsigned dword,
                         Value written) {
  const unsigned dwordsPerPart = getDwordCount(builder.getType(element.parts[0]));
  const unsigned stride = element.partsPerElement * dwordsPerPart;
  // An out-of-range index yields poison, but is clamped so that it cannot access other registers.
  const Value offset = builder.createMul(
      builder.createBinaryOp(Op::UMin, element.index,
                             builder.getInt32(element.parts.size() / element.partsPerElement - 1)),
      builder.getInt32(stride));
  const TargetInstInfo op{written ? isa::Op::v_movreld_b32 : isa::Op::v_movrels_b32, isa::Form::Native, 0,
                          (element.partIndex * dwordsPerPart + dword) | stride << 8};
  return written ? builder.createTargetInst(op, builder.getType(vector), {vector, offset, element.index, written})
                 : builder.createTargetInst(op, Type::B32, {vector, offset, element.index});
}

Value createTuple(Builder& builder, std::span<const Value> parts) {
  Values dwords;
  for (Value part : parts) builder.appendDwords(part, dwords);
  return builder.createConcat(dwords);
}

}  // namespace

Value createIndexedExtract(Builder& builder, const IndexedElement& element) {
  if (!shouldUseRelativeMove(builder, element)) return extractWithSelects(builder, element);
  const Value vector = createTuple(builder, element.parts);
  Values dwords;
  for (unsigned i = 0; i < getDwordCount(builder.getType(element.parts[0])); ++i)
    dwords.push_back(createRelativeMove(builder, element, vector, i, {}));
  return builder.createConcat(dwords);
}

Values createIndexedInsert(Builder& builder, const IndexedElement& element, Value value) {
  if (!shouldUseRelativeMove(builder, element)) return insertWithSelects(builder, element, value);
  const unsigned dwordsPerPart = getDwordCount(builder.getType(value));
  Value vector = createTuple(builder, element.parts);
  for (unsigned i = 0; i < dwordsPerPart; ++i)
    vector = createRelativeMove(builder, element, vector, i, builder.createExtract(value, i));
  Values parts;
  for (unsigned i = 0; i < element.parts.size(); ++i)
    parts.push_back(builder.createExtract(vector, i * dwordsPerPart, dwordsPerPart));
  return parts;
}

Value createPackedExtract(Builder& builder, std::span<const Value> dwords, unsigned elementBits, Value index) {
  const Value dword =
      createIndexedExtract(builder, {dwords, 1, 0, builder.createLShr(index, std::countr_zero(32 / elementBits))});
  return builder.createBinaryOp(Op::LShr, dword, builder.createShl(index, std::countr_zero(elementBits)));
}

Values createPackedInsert(Builder& builder, std::span<const Value> dwords, unsigned elementBits, Value index,
                          Value value) {
  const IndexedElement element{dwords, 1, 0, builder.createLShr(index, std::countr_zero(32 / elementBits))};
  const Value shift = builder.createShl(index, std::countr_zero(elementBits));
  const Value mask = builder.createBinaryOp(Op::Shl, builder.getInt32(makeLowMask(elementBits)), shift);
  const Value newBits = builder.createAnd(mask, builder.createBinaryOp(Op::Shl, value, shift));
  const Value oldDword = createIndexedExtract(builder, element);
  return createIndexedInsert(builder, element,
                             builder.createOr(newBits, builder.createAnd(builder.createNot(mask), oldDword)));
}

void lowerDivergentIndexing(Builder& builder, const CfgInfo& cfgInfo, const UniformityInfo& uniformity) {
  Function& function = builder.getFunction();
  const auto isDivergentMove = [&](Value value) {
    if (!function.hasOpcode(value, Op::TargetInst)) return false;
    const isa::Op op = TargetInstInfo::fromImmediate(function[value].imm).op;
    return (op == isa::Op::v_movrels_b32 || op == isa::Op::v_movreld_b32) &&
           uniformity.isDivergentAt(function[function.getOperand(value, 2)], function[value].block, cfgInfo);
  };
  ReplacementMap replacements;
  for (BlockId block = 0; block < function.cfg.size(); ++block) {
    if (std::ranges::none_of(function.blocks[block].insts, isDivergentMove)) continue;
    for (Value value : builder.rewriteBlock(block)) {
      if (!isDivergentMove(value)) {
        builder.insertInst(value);
        continue;
      }
      const uint32_t payload = TargetInstInfo::fromImmediate(function[value].imm).payload;
      Values dwords;
      builder.appendDwords(replacements(function.getOperand(value, 0)), dwords);
      const IndexedElement element{dwords, payload >> 8, payload & 0xff, function.getOperand(value, 2)};
      const Value result =
          function[value].operandCount == 3
              ? extractWithSelects(builder, element)
              : builder.createConcat(insertWithSelects(builder, element, function.getOperand(value, 3)));
      replacements.addReplacement(value, result);
    }
  }
  replacements.applyToFunction(function);
}

}  // namespace riptide::lower
