// Splits 64-bit integers into dwords and expands operations that take several instructions. Operations on doubles
// are rejected later, in instruction selection, because many of them are dead.
#include <numbers>

#include "lower/arithmetic/float_expander.h"
#include "r600/legalizer.h"
#include "support/error.h"

namespace riptide::r600 {

using namespace ir;

void Legalizer::runPass() {
  std::vector<std::pair<Value, DwordPair>> widePhis;
  for (BlockId block = 0; block < function_.cfg.size(); ++block) {
    const auto insts = builder_.rewriteBlock(block);
    for (size_t i = 0, count = function_.blocks[block].phis.size(); i < count; ++i) {
      const Value phi = function_.blocks[block].phis[i];
      if (function_[phi].type != Type::B64) continue;
      const DwordPair parts{builder_.createPhi(Type::B32), builder_.createPhi(Type::B32)};
      widePhis.emplace_back(phi, parts);
      replacements_.addReplacement(phi, builder_.createConcat(parts.low, parts.high));
    }
    for (Value value : insts) {
      const Value lowered = lowerInst(value);
      if (lowered)
        replacements_.addReplacement(value, lowered);
      else
        builder_.insertInst(value);
    }
  }
  for (const auto& [phi, parts] : widePhis) {
    Values lows, highs;
    for (BlockId pred : function_.cfg[function_[phi].block].preds) {
      builder_.setBlock(pred);
      const DwordPair incoming = splitPair(replacements_(function_.getOperand(phi, lows.size())));
      lows.push_back(incoming.low);
      highs.push_back(incoming.high);
    }
    function_.setOperands(parts.low, lows);
    function_.setOperands(parts.high, highs);
  }
  replacements_.applyToPhisAndBranches(function_);
}

Value Legalizer::lowerInst(Value value) {
  const bool changed = replacements_.applyToOperands(function_, value);
  const ir::Inst inst = function_[value];
  const auto getOperand = [&](unsigned index) { return function_.getOperand(value, index); };
  if (isMemoryAccess(inst.op)) return lowerAccess(value);
  if (inst.op == Op::ICmp && Comparison::fromImmediate(inst.imm).type == Type::B64)
    return lowerCompare64(Comparison::fromImmediate(inst.imm), splitPair(getOperand(0)), splitPair(getOperand(1)));
  const bool isLeafOrTupleOp = isOneOf<Op::Undef, Op::Const, Op::Input, Op::Argument, Op::Symbol, Op::Aperture,
                                       Op::FrameAddress, Op::Phi, Op::Concat, Op::Extract, Op::Result>(inst.op);
  if (inst.type == Type::B64 && !isLeafOrTupleOp) return lowerInt64(value);
  lower::FloatExpander floats(builder_, Type::B32);
  switch (inst.op) {
    case Op::Permute: return lowerPermute(value);
    case Op::FNeg:
      if (inst.type == Type::B16) return builder_.createXor(getOperand(0), builder_.getInt32(0x8000));
      break;
    case Op::FAbs:
      if (inst.type == Type::B16) return builder_.createAnd(getOperand(0), 0x7fff);
      break;
    case Op::F32ToS:
    case Op::F32ToU: {  // the hardware conversions round to nearest, so truncate first
      const bool isIntegral = isOneOf<Op::Floor, Op::Ceil, Op::Trunc, Op::RoundEven>(function_[getOperand(0)].op);
      const Value truncated = isIntegral ? getOperand(0) : floats.createUnaryOp(Op::Trunc, getOperand(0));
      function_.getOperands(value)[0] = truncated;
      return {};
    }
    case Op::F64ToF32:
      if (!function_.hasOpcode(getOperand(0), Op::UToF64) && !function_.hasOpcode(getOperand(0), Op::SToF64)) break;
      return floats.createUnaryOp(function_.hasOpcode(getOperand(0), Op::UToF64) ? Op::UToF32 : Op::SToF32,
                                  function_.getOperand(getOperand(0), 0));
    case Op::Sin:
    case Op::Cos: {  // reduce the angle to [-0.5, 0.5) turns; R600 takes radians
      Value angle = floats.createSub(floats.createUnaryOp(Op::Fract, floats.createAdd(getOperand(0), 0.5)), 0.5);
      if (!builder_.getTarget().hasFeature(Feature::R700Insts))
        angle = floats.createMul(angle, 2 * std::numbers::pi);
      return floats.createUnaryOp(inst.op, angle);
    }
    case Op::FunnelRight:
      if (!isEvergreen()) return createFunnelShift(getOperand(0), getOperand(1), getOperand(2));
      break;
    case Op::MulU24:
      if (isEvergreen()) break;
      return builder_.createMul(builder_.createAnd(getOperand(0), makeLowMask(24)),
                                builder_.createExtendInReg(getOperand(1), 24, false));
    default: break;
  }
  // Earlier passes may have left an unfolded Extract of a Concat or a constant.
  if ((!changed && inst.op != Op::Extract) || !hasTrait(inst.op, trait::Pure)) return {};
  const Values operands(function_.getOperands(value).begin(), function_.getOperands(value).end());
  return builder_.createInst(inst.op, inst.type, operands, inst.imm, inst.flags);
}

Value Legalizer::createCarry(Op op, Value x, Value y) {
  if (function_.isConst(y, 0) ||
      (op == Op::Add && builder_.getUnsignedMax(x) + builder_.getUnsignedMax(y) <= makeLowMask(32)))
    return builder_.getInt32(0);
  if (!isEvergreen())
    return builder_.createSelect(builder_.createICmp(kUlt, op == Op::Add ? builder_.createNot(x) : x, y),
                                 builder_.getInt32(1), builder_.getInt32(0));
  const Value bit = createAlu(op == Op::Add ? Opcode::ADDC_UINT : Opcode::SUBB_UINT, {x, y});
  builder_.assumeAtMost(bit, 1);
  return bit;
}

Value Legalizer::lowerInt64(Value value) {
  const Op op = function_[value].op;
  const auto getOperand = [&](unsigned index) { return function_.getOperand(value, index); };
  if (op == Op::Shl || op == Op::LShr || op == Op::AShr)
    return lowerShift64(op, splitPair(getOperand(0)), getOperand(1));
  if (op == Op::FNeg || op == Op::FAbs) {
    const DwordPair x = splitPair(getOperand(0));
    return builder_.createConcat(x.low, builder_.createInst(op, Type::B32, {x.high}));
  }
  if (!isOneOf<Op::Add, Op::Sub, Op::Mul, Op::MulU24, Op::MulS24, Op::MulHighU, Op::MulHighS, Op::And, Op::Or,
               Op::Xor, Op::Select>(op))
    return {};
  const unsigned firstDataIndex = op == Op::Select ? 1 : 0;
  const DwordPair x = splitPair(getOperand(firstDataIndex));
  const DwordPair y = splitPair(getOperand(firstDataIndex + 1));
  const auto applyOp = [&](Value p, Value q) {
    return op == Op::Select ? builder_.createSelect(getOperand(0), p, q) : builder_.createBinaryOp(op, p, q);
  };
  const Value low = applyOp(x.low, y.low);
  if (op != Op::Mul) {
    const Value high = applyOp(x.high, y.high);
    return builder_.createConcat(
        low, op == Op::Add || op == Op::Sub ? applyOp(high, createCarry(op, x.low, y.low)) : high);
  }
  if (builder_.fitsSigned(getOperand(0), 32) && builder_.fitsSigned(getOperand(1), 32))
    return builder_.createConcat(low, builder_.createBinaryOp(Op::MulHighS, x.low, y.low));
  const Value first = builder_.createMul(x.low, y.high);
  const Value crossProducts = builder_.createAdd(first, builder_.createMul(x.high, y.low));
  return builder_.createConcat(
      low, builder_.createAdd(crossProducts, builder_.createBinaryOp(Op::MulHighU, x.low, y.low)));
}

Value Legalizer::createFunnelShift(Value high, Value low, Value amount) {
  if (isEvergreen()) return builder_.createInst(Op::FunnelRight, Type::B32, {high, low, amount});
  const Value doubled = builder_.createShl(high, 1);
  const Value upper = builder_.createBinaryOp(Op::Shl, doubled, builder_.createNot(amount));
  return builder_.createOr(upper, builder_.createBinaryOp(Op::LShr, low, amount));
}

Value Legalizer::lowerShift64(Op op, DwordPair x, Value amount) {
  const Value isAtLeast32 = builder_.createICmp(kNe, builder_.createAnd(amount, 32), 0);
  const Value outer = builder_.createBinaryOp(op, op == Op::Shl ? x.low : x.high, amount);
  Value inner;
  if (op != Op::Shl) {
    inner = createFunnelShift(x.high, x.low, amount);
  } else if (function_.isConst(amount) && function_[amount].imm % 32 != 0) {
    inner = createFunnelShift(x.high, x.low, builder_.createNeg(amount));
  } else {
    const DwordPair halved{createFunnelShift(x.high, x.low, builder_.getInt32(1)), builder_.createLShr(x.high, 1)};
    inner = createFunnelShift(halved.high, halved.low, builder_.createNot(amount));
  }
  const Value filled = builder_.createSelect(
      isAtLeast32, op == Op::AShr ? builder_.createAShr(x.high, 31) : builder_.getInt32(0), outer);
  const Value mixed = builder_.createSelect(isAtLeast32, outer, inner);
  return op == Op::Shl ? builder_.createConcat(filled, mixed) : builder_.createConcat(mixed, filled);
}

Value Legalizer::lowerCompare64(Comparison comparison, DwordPair x, DwordPair y) {
  if (comparison.isEquality() && function_.isConst(y.low, 0) && function_.isConst(y.high, 0))
    return builder_.createICmp(comparison, builder_.createOr(x.low, x.high), 0);
  const Value high = builder_.createICmp(comparison, x.high, y.high);
  const Value low = builder_.createICmp({comparison.outcomes}, x.low, y.low);
  if (comparison.isEquality())
    return builder_.createBinaryOp(comparison.outcomes == outcome::kEqual ? Op::And : Op::Or, low, high);
  const bool splitsBelow = comparison.outcomes == kUlt.outcomes || comparison.outcomes == kUge.outcomes;
  if (function_.isConst(y.low, splitsBelow ? 0 : makeLowMask(32))) return high;
  return builder_.appendInst(Op::Select, Type::Bool,
                             std::array{builder_.createICmp(kEq, x.high, y.high), low, high});
}

Value Legalizer::insertBits(Value mask, Value x, Value y) {
  if (!isEvergreen() || function_.isConst(y, 0))
    return builder_.createXor(builder_.createAnd(builder_.createXor(x, y), mask), y);
  return createAlu(Opcode::BFI_INT, {mask, x, y});
}

/// Expands a byte permutation with one shift per set of bytes that have the same source and shift distance.
Value Legalizer::lowerPermute(Value value) {
  const auto selectors = uint32_t(function_[value].imm);
  const auto getSelector = [&](int byte) { return int(uint8_t(selectors >> 8 * byte)); };
  uint32_t remainingMask = 0;
  for (int byte = 0; byte < 4; ++byte) remainingMask |= getSelector(byte) == kZeroByte ? 0 : 0xffU << 8 * byte;
  Value result;
  while (remainingMask != 0) {
    const int first = std::countr_zero(remainingMask) / 8, from = getSelector(first), distance = from % 4 - first;
    uint32_t mask = 0;
    for (int byte = first; byte < 4; ++byte)
      if (getSelector(byte) - byte == from - first && getSelector(byte) / 4 == from / 4) mask |= 0xffU << 8 * byte;
    const Value source = function_.getOperand(value, from < 4 ? 1 : 0);
    const Value shifted =
        distance >= 0 ? builder_.createLShr(source, 8 * distance) : builder_.createShl(source, -8 * distance);
    if (!result)
      result = builder_.createAnd(shifted, remainingMask);  // bytes that are inserted later need no masking
    else if ((builder_.getUnsignedMax(result) & mask) == 0 && (builder_.getUnsignedMax(shifted) & ~mask) == 0)
      result = builder_.createOr(result, shifted);
    else
      result = insertBits(builder_.getInt32(mask), shifted, result);
    remainingMask &= ~mask;
  }
  if (function_.hasOpcode(result, Op::TargetInst) && result > value)
    function_[result].possibleOnes = function_[value].possibleOnes;
  return result;
}

FrameLayout legalizeFunction(Builder& builder, const UseCounts& uses, uint32_t frameBytes) {
  // Relative addressing selects a register but not a channel, so rows are widened only above this row count. A
  // higher count saves selects between channels, and occupies more registers.
  constexpr unsigned kMaxPreferredRowCount = 64;
  FrameLayout frame{divideCeil(frameBytes, 4)};
  for (; frame.rowCount > kMaxPreferredRowCount && frame.channelCount < kChannelCount; frame.channelCount *= 2)
    frame.rowCount = divideCeil(frame.rowCount, 2);
  if (frame.rowCount > kRegisterCount)
    throw Unsupported(std::to_string(frameBytes) +
                      " bytes of private memory, which exceeds the capacity of the register file");
  Legalizer(builder, uses, frame).runPass();
  return frame;
}

}  // namespace riptide::r600
