// Selection of arithmetic, comparisons and selects.
#include "ir/print.h"
#include "r600/selector.h"
#include "support/error.h"

namespace riptide::r600 {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;
using enum Opcode;

struct OpcodeMapping {
  Op op;
  Opcode opcode;
  bool readsFloats = false;
};

// clang-format off
constexpr OpcodeMapping kOpcodeMappings[] = {
    {Op::Add, ADD_INT}, {Op::Sub, SUB_INT}, {Op::Mul, MULLO_INT}, {Op::MulU24, MUL_UINT24},
    {Op::MulHighU, MULHI}, {Op::MulHighS, MULHI_INT},
    {Op::And, AND_INT}, {Op::Or, OR_INT}, {Op::Xor, XOR_INT}, {Op::Shl, LSHL}, {Op::LShr, LSHR}, {Op::AShr, ASHR},
    {Op::SMin, MIN_INT}, {Op::SMax, MAX_INT}, {Op::UMin, MIN_UINT}, {Op::UMax, MAX_UINT},
    {Op::FieldU, BFE_UINT}, {Op::FieldS, BFE_INT}, {Op::FunnelRight, BIT_ALIGN_INT},
    {Op::PopCount, BCNT_INT}, {Op::LeadingZeros, FFBH_UINT}, {Op::TrailingZeros, FFBL_INT}, {Op::BitReverse, BFREV_INT},
    {Op::SToF32, INT_TO_FLT}, {Op::UToF32, UINT_TO_FLT}, {Op::F16ToF32, FLT16_TO_FLT32},
    {Op::FAdd, ADD, true}, {Op::FMul, MUL_IEEE, true}, {Op::Fma, FMA, true}, {Op::FMad, MULADD_IEEE, true},
    {Op::FMin, MIN_DX10, true}, {Op::FMax, MAX_DX10, true},
    {Op::Floor, FLOOR, true}, {Op::Ceil, CEIL, true}, {Op::Trunc, TRUNC, true}, {Op::RoundEven, RNDNE, true},
    {Op::Fract, FRACT, true}, {Op::Rcp, RECIP_IEEE, true}, {Op::Rsq, RECIPSQRT_IEEE, true}, {Op::Sqrt, SQRT_IEEE, true},
    {Op::Exp2, EXP_IEEE, true}, {Op::Log2, LOG_IEEE, true}, {Op::Sin, SIN, true}, {Op::Cos, COS, true},
    {Op::F32ToF16, FLT32_TO_FLT16, true}, {Op::F32ToS, FLT_TO_INT, true}, {Op::F32ToU, FLT_TO_UINT, true},
};
// clang-format on

constexpr auto kMappingByOp = [] {
  std::array<OpcodeMapping, std::size(ir::trait::kOpTraits)> mappings{};
  for (const OpcodeMapping& mapping : kOpcodeMappings) mappings[unsigned(mapping.op)] = mapping;
  return mappings;
}();

constexpr uint32_t kSignBit = 0x80000000;
constexpr unsigned kIntegerNotEqual = ir::outcome::kGreater | ir::outcome::kLess;
constexpr unsigned kFloatNotEqual = kIntegerNotEqual | ir::outcome::kUnordered;

Source clearNegate(Source source) {
  source.negate = false;
  return source;
}
Source negateIf(bool negate, Source source) {
  source.negate = source.negate != negate;
  return source;
}

/// Returns true for the operations that selectTargetInst selects or rejects.
bool isTargetInstOrEffect(Op op) { return isTargetInst(op) || isLoadOrSideEffect(op); }

}  // namespace

Source Selector::selectValue(Value value) {
  const ir::Inst& inst = function_[value];
  const std::span<const Value> operands = function_.getOperands(value);
  if (!isTargetInstOrEffect(inst.op) && inst.op != Op::Extract &&
      (getDwordCount(inst.type) > 1 || (!operands.empty() && getDwordCount(function_[operands[0]].type) > 1)))
    throw Unsupported("arithmetic in double precision");
  const bool hasBitFields = target_.hasFeature(Feature::EvergreenInsts);
  OpcodeMapping mapping = kMappingByOp[unsigned(inst.op)];
  switch (inst.op) {
    case Op::Argument: return values_[value];
    case Op::Symbol: return {.kind = Source::Kind::Symbol, .value = uint32_t(inst.imm)};
    case Op::Extract:
      checkInvariant(isTargetInstOrEffect(function_[operands[0]].op),
                     "the operand of Extract is a tuple that legalisation did not split");
      return Source::fromReg({getSource(operands[0]).value + uint32_t(inst.imm)});
    case Op::ICmp:
    case Op::FCmp: return selectCompare(value);
    case Op::Select: return selectConditionalMove(value);
    case Op::FNeg: return emitAlu(XOR_INT, {getSource(operands[0]), Source::fromBits(kSignBit)});
    case Op::FAbs: return emitAlu(AND_INT, {getSource(operands[0]), Source::fromBits(~kSignBit)});
    case Op::Mul:
      if (hasBitFields &&
          (function_[operands[0]].possibleOnes | function_[operands[1]].possibleOnes) <= makeLowMask(24))
        mapping.opcode = MUL_UINT24;
      break;
    case Op::FieldS: {
      if (hasBitFields) break;
      const auto unusedBitCount = uint32_t(32 - function_[operands[2]].imm);
      return emitAlu(
          ASHR,
          {emitAlu(LSHL, {getSource(operands[0]), Source::fromBits(unusedBitCount - function_[operands[1]].imm)}),
           Source::fromBits(unusedBitCount)});
    }
    case Op::And:
    case Op::Or:
    case Op::Xor:
      if (inst.type == Type::Bool) return selectBoolLogic(value);
      [[fallthrough]];
    case Op::Add:
    case Op::FAdd:
      for (unsigned side = 0; side < 2 && (hasBitFields || inst.op == Op::FAdd); ++side)
        if (const Source fused = tryFuseOperand(value, operands[side], operands[1 - side]); fused.getReg())
          return fused;
      break;
    case Op::Opaque:
      if (inst.type == Type::Bool) return getSource(operands[0]);
      break;
    default:
      if (isTargetInstOrEffect(inst.op)) return selectTargetInst(value);
  }
  if (mapping.op != inst.op) throw Unsupported(std::string("the operation ") + ir::getOpName(inst.op));
  std::array<Source, 3> sources;
  for (unsigned i = 0; i < operands.size(); ++i)
    sources[i] = mapping.readsFloats ? getFloatSource(operands[i], operands.size() < 3) : getSource(operands[i]);
  return emitAlu(mapping.opcode, std::span(sources).first(operands.size()));
}

bool Selector::canFoldOperand(Value user, Value operand, Op op) const {
  return function_.hasOpcode(operand, op) && uses_[operand] == 1 &&
         function_[operand].block == function_[user].block;
}

/// Selects one fused instruction for `value` and its operand `inner`. Returns an empty Source if no pattern
/// matches.
Source Selector::tryFuseOperand(Value value, Value inner, Value other) {
  switch (function_[value].op) {
    case Op::FAdd: {  // MULADD rounds the product, so the result is unchanged
      const bool negates = canFoldOperand(value, inner, Op::FNeg);
      const Value product = negates ? getOperand(inner, 0) : inner;
      if (!canFoldOperand(value, product, Op::FMul)) return {};
      const Source sources[] = {negateIf(negates, getFloatSource(getOperand(product, 0))),
                                getFloatSource(getOperand(product, 1)), getFloatSource(other)};
      return sources[0].absolute || sources[1].absolute || sources[2].absolute ? Source{}
                                                                               : emitAlu(MULADD_IEEE, sources);
    }
    case Op::Add: {
      const bool isNarrow = canFoldOperand(value, inner, Op::Mul) &&
                            (function_[getOperand(inner, 0)].possibleOnes |
                             function_[getOperand(inner, 1)].possibleOnes) <= makeLowMask(24);
      if (!isNarrow && !canFoldOperand(value, inner, Op::MulU24)) return {};
      return emitAlu(MULADD_UINT24,
                     {getSource(getOperand(inner, 0)), getSource(getOperand(inner, 1)), getSource(other)});
    }
    case Op::And:
      if (!function_.hasOpcode(inner, Op::LShr) || !function_.isConst(other) || !isLowMask(function_[other].imm) ||
          function_[other].imm == makeLowMask(32))
        return {};
      return emitAlu(BFE_UINT, {getSource(getOperand(inner, 0)), getSource(getOperand(inner, 1)),
                                Source::fromBits(std::bit_width(function_[other].imm))});
    default: return canFoldOperand(value, inner, Op::And) ? trySelectBitInsert(value, inner, other) : Source{};
  }
}

/// Matches BFI_INT, where `inner` is `x & mask` and `value` combines it with `y & ~mask`.
Source Selector::trySelectBitInsert(Value value, Value inner, Value other) {
  const auto isComplement = [&](Value p, Value q) {
    if (function_.isConst(p) && function_.isConst(q))
      return (function_[p].imm ^ function_[q].imm) == makeLowMask(32);
    return function_.hasOpcode(q, Op::Xor) && getOperand(q, 0) == p &&
           function_.isConst(getOperand(q, 1), makeLowMask(32));
  };
  for (unsigned side = 0; side < 2; ++side) {
    const Value x = getOperand(inner, side), bits = getOperand(inner, 1 - side);
    const auto emitBitInsert = [&](Value from, Value into) {
      return emitAlu(BFI_INT, {getSource(bits), getSource(from), getSource(into)});
    };
    for (unsigned i = 0; i < 2; ++i) {
      if (function_.hasOpcode(other, Op::And) && isComplement(bits, getOperand(other, i)))
        return emitBitInsert(x, getOperand(other, 1 - i));
      if (function_.hasOpcode(value, Op::Xor) && function_.hasOpcode(x, Op::Xor) && getOperand(x, i) == other)
        return emitBitInsert(getOperand(x, 1 - i), other);
    }
    if (function_.isConst(bits) && (function_[other].possibleOnes & function_[bits].imm) == 0)
      return emitBitInsert(x, other);
  }
  return {};
}

Source Selector::getFloatSource(Value value, bool mayBeAbsolute) const {
  if (function_.hasOpcode(value, Op::FNeg))
    return negateIf(true, getFloatSource(getOperand(value, 0), mayBeAbsolute));
  if (function_.hasOpcode(value, Op::FAbs) && mayBeAbsolute) {
    Source magnitude = getSource(getOperand(value, 0));
    magnitude.absolute = true;
    return magnitude;
  }
  const Source operand = getSource(value);
  if (operand.kind != Source::Kind::Literal || operand.value < kSignBit) return operand;
  const Source negated = Source::fromBits(operand.value ^ kSignBit);
  return negated.kind == Source::Kind::Special ? negateIf(true, negated) : operand;
}

Source Selector::materializeBool(Value value) {
  const Source bits = getSource(value);
  return bits.negate ? emitAlu(NOT_INT, {clearNegate(bits)}) : bits;
}

std::optional<Selector::CompareInst> Selector::matchCompare(Value comparison, unsigned outcomes) const {
  // Rows: unsigned, signed, float. Columns: equal, greater, greater or equal, not equal.
  static constexpr std::pair<Opcode, Opcode> kTests[3][4] = {
      {{SETE_INT, PRED_SETE_INT},
       {SETGT_UINT, PRED_SETGT_UINT},
       {SETGE_UINT, PRED_SETGE_UINT},
       {SETNE_INT, PRED_SETNE_INT}},
      {{SETE_INT, PRED_SETE_INT},
       {SETGT_INT, PRED_SETGT_INT},
       {SETGE_INT, PRED_SETGE_INT},
       {SETNE_INT, PRED_SETNE_INT}},
      {{SETE_DX10, PRED_SETE}, {SETGT_DX10, PRED_SETGT}, {SETGE_DX10, PRED_SETGE}, {SETNE_DX10, PRED_SETNE}}};
  const bool isFloat = function_.hasOpcode(comparison, Op::FCmp);
  const bool isUnequal = outcomes == (isFloat ? kFloatNotEqual : kIntegerNotEqual);
  if (!isUnequal && outcomes > ir::kUle.outcomes) return std::nullopt;
  const bool swaps = !isUnequal && outcomes & ir::outcome::kLess;
  const unsigned column = isUnequal ? 3 : outcomes - (swaps ? 3 : 1);
  const unsigned row = isFloat ? 2 : ir::Comparison::fromImmediate(function_[comparison].imm).isSigned ? 1 : 0;
  const auto [toMask, toPredicate] = kTests[row][column];
  const auto getComparedSource = [&](unsigned i) {
    return isFloat ? getFloatSource(getOperand(comparison, i)) : getSource(getOperand(comparison, i));
  };
  return CompareInst{toMask, toPredicate, getComparedSource(swaps ? 1 : 0), getComparedSource(swaps ? 0 : 1)};
}

Source Selector::selectCompare(Value value) {
  unsigned outcomes = uint8_t(function_[value].imm);
  const bool negates = (outcomes & ir::outcome::kUnordered) && outcomes != kFloatNotEqual;
  if (negates) outcomes ^= kAllOutcomes;
  if (const auto test = matchCompare(value, outcomes))
    return negateIf(negates, emitAlu(test->maskOpcode, {test->x, test->y}));
  const Source x = getFloatSource(getOperand(value, 0)), y = getFloatSource(getOperand(value, 1));
  if (outcomes == ir::kOne.outcomes)
    return negateIf(negates, emitAlu(OR_INT, {emitAlu(SETGT_DX10, {x, y}), emitAlu(SETGT_DX10, {y, x})}));
  const bool testsOneOperand =
      getOperand(value, 0) == getOperand(value, 1) || function_.isConst(getOperand(value, 1), 0);
  const Source isNan = emitAlu(SETNE_DX10, {x, x});
  if (testsOneOperand && !negates) return emitAlu(SETE_DX10, {x, x});
  return negateIf(!negates, testsOneOperand ? isNan : emitAlu(OR_INT, {isNan, emitAlu(SETNE_DX10, {y, y})}));
}

Source Selector::selectBoolLogic(Value value) {
  Source x = getSource(getOperand(value, 0)), y = getSource(getOperand(value, 1));
  const bool isAnd = function_.hasOpcode(value, Op::And);
  if (function_.hasOpcode(value, Op::Xor)) {
    if (y.isSpecial(selector::kMinusOne)) return negateIf(!y.negate, x);
    return negateIf(x.negate != y.negate, emitAlu(XOR_INT, {clearNegate(x), clearNegate(y)}));
  }
  if (x.negate == y.negate)
    return negateIf(x.negate, emitAlu(isAnd != x.negate ? AND_INT : OR_INT, {clearNegate(x), clearNegate(y)}));
  if (x.negate) std::swap(x, y);
  return isAnd ? emitAlu(CNDE_INT, {clearNegate(y), x, Source::fromBits(0)})
               : emitAlu(CNDE_INT, {clearNegate(y), Source::fromBits(~0U), x});
}

Source Selector::selectConditionalMove(Value value) {
  const Value condition = getOperand(value, 0);
  const auto getArmSource = [&](unsigned i) {
    return function_[value].type == Type::Bool ? materializeBool(getOperand(value, i))
                                               : getSource(getOperand(value, i));
  };
  const Source ifTrue = getArmSource(1), ifFalse = getArmSource(2);
  const auto emitConditionalMove = [&](Opcode op, Source tested, bool isTrueOnMatch) {
    return emitAlu(op, {tested, isTrueOnMatch ? ifTrue : ifFalse, isTrueOnMatch ? ifFalse : ifTrue});
  };
  const Source bits = getSource(condition);
  if ((bits.negate ? ifFalse : ifTrue).isSpecial(selector::kMinusOne) &&
      (bits.negate ? ifTrue : ifFalse).isSpecial(selector::kZero))
    return clearNegate(bits);

  // The CND instructions compare their first operand with 0, so such a comparison is folded.
  const bool isFloat = function_.hasOpcode(condition, Op::FCmp);
  if ((isFloat || function_.hasOpcode(condition, Op::ICmp)) && function_.isConst(getOperand(condition, 1))) {
    const ir::Comparison comparison = ir::Comparison::fromImmediate(function_[condition].imm);
    const uint64_t bound = function_[getOperand(condition, 1)].imm;
    const Source tested = isFloat ? getFloatSource(getOperand(condition, 0)) : getSource(getOperand(condition, 0));
    if (isFloat && bound == 0 && !tested.absolute) {
      const bool isTrueOnMatch = !(comparison.outcomes & ir::outcome::kUnordered);
      const unsigned ordered = isTrueOnMatch ? comparison.outcomes : comparison.outcomes ^ kAllOutcomes;
      static constexpr Opcode kByOutcomes[] = {CNDE, CNDGT, CNDGE, CNDGT, CNDGE};
      if (ordered <= ir::kOle.outcomes)
        return emitConditionalMove(kByOutcomes[ordered - 1], negateIf(ordered & ir::outcome::kLess, tested),
                                   isTrueOnMatch);
    } else if (!isFloat && bound == 0 && comparison.isEquality()) {
      return emitConditionalMove(CNDE_INT, tested, comparison.outcomes == ir::outcome::kEqual);
    } else if (!isFloat && comparison.isSigned && !comparison.isEquality()) {
      const bool isAbove = comparison.outcomes & ir::outcome::kGreater;
      const bool boundIsAbove = isAbove == bool(comparison.outcomes & ir::outcome::kEqual);
      const int64_t threshold = signExtend(bound, 32) + (boundIsAbove ? 0 : 1);
      if (threshold == 0 || threshold == 1)
        return emitConditionalMove(threshold == 0 ? CNDGE_INT : CNDGT_INT, tested, isAbove);
    }
  }
  return emitConditionalMove(CNDE_INT, clearNegate(bits), bits.negate);
}

}  // namespace riptide::r600
