// Known-bits analysis: the bits of a value that may be one, and its number of sign bits. Both are computed from the
// operands when an instruction is created, so a query takes constant time. Nothing is known about loop-header phis.
//
// Known bits describe the register contents, so they also hold for poison values.
#include "ir/builder.h"
#include "ir/call_abi.h"

namespace riptide::ir {
namespace {

/// Returns the bits that may be set in a number that is at most `maximum` and has `trailingZeroCount` trailing
/// zeros.
uint64_t getPossibleOnesUpTo(uint64_t maximum, unsigned trailingZeroCount = 0) {
  return makeLowMask(std::bit_width(maximum)) & ~makeLowMask(trailingZeroCount);
}

struct KnownBits {
  uint64_t possibleOnes = ~uint64_t{0};
  int signBitCount = 1;
};

KnownBits mergeKnownBits(const Function& function, std::span<const Value> values) {
  if (values.empty()) return {};
  KnownBits known{0, 64};
  for (Value value : values) {
    known.possibleOnes |= function[value].possibleOnes;
    known.signBitCount = std::min<int>(known.signBitCount, function[value].signBitCount);
  }
  return known;
}

KnownBits computeShiftBits(Op op, const Inst& a, const Inst& amount, unsigned width) {
  if (amount.op != Op::Const) {
    const auto maxAmount = unsigned(std::min<uint64_t>(amount.possibleOnes, width - 1));
    if (op == Op::Shl)
      return {makeLowMask(std::bit_width(a.possibleOnes) + maxAmount) &
              ~makeLowMask(std::countr_zero(a.possibleOnes))};
    return {getPossibleOnesUpTo(a.possibleOnes), op == Op::AShr ? a.signBitCount : 1};
  }
  const int shiftAmount = int(amount.imm % width);
  if (op == Op::Shl) return {a.possibleOnes << shiftAmount, a.signBitCount - shiftAmount};
  if (op == Op::LShr) return {a.possibleOnes >> shiftAmount};
  return {uint64_t(signExtend(a.possibleOnes, width) >> shiftAmount), a.signBitCount + shiftAmount};
}

/// Assumes a non-zero divisor. Otherwise the source program is undefined, or does not use the result.
KnownBits computeDivisionBits(Op op, const Inst& a, const Inst& b, unsigned width) {
  const bool hasConstantDivisor = b.op == Op::Const && b.imm != 0;
  if (op == Op::UDiv) return {getPossibleOnesUpTo(hasConstantDivisor ? a.possibleOnes / b.imm : a.possibleOnes)};
  if (op == Op::URem) return {getPossibleOnesUpTo(std::min(a.possibleOnes, b.possibleOnes - 1))};
  if (op == Op::SRem) {
    const bool isNonNegative = a.possibleOnes >> (width - 1) == 0;
    return {isNonNegative ? getPossibleOnesUpTo(a.possibleOnes) : ~uint64_t{0},
            std::max(a.signBitCount, b.signBitCount)};
  }
  // A negative divisor can turn the minimum value of a range into one that needs a further bit.
  const bool isPositive = hasConstantDivisor && b.imm >> (width - 1) == 0;
  return {~uint64_t{0}, a.signBitCount - 1 + (isPositive ? int(std::bit_width(b.imm)) : 0)};
}

KnownBits computeBinaryOpBits(const Function& function, const Inst& inst, Value left, Value right, unsigned width) {
  const Inst& a = function[left];
  const Inst& b = function[right];
  const int minSignBitCount = std::min(a.signBitCount, b.signBitCount);
  const unsigned commonTrailingZeros = std::countr_zero(a.possibleOnes | b.possibleOnes);
  uint64_t result = 0;
  // Passes may compute an `or disjoint` as an addition, whose result differs if the `or` is poison.
  switch (inst.op == Op::Or && (inst.flags & flag::kNoUnsignedWrap) ? Op::Add : inst.op) {
    case Op::PointerAdd:
    case Op::Add:
      if ((a.possibleOnes & b.possibleOnes) == 0) return {a.possibleOnes | b.possibleOnes, minSignBitCount - 1};
      if (__builtin_add_overflow(a.possibleOnes, b.possibleOnes, &result)) result = ~uint64_t{0};
      return {getPossibleOnesUpTo(result, commonTrailingZeros), minSignBitCount - 1};
    case Op::Sub: return {~makeLowMask(commonTrailingZeros), minSignBitCount - 1};
    case Op::Mul:
    case Op::MulU24:
      if (__builtin_mul_overflow(a.possibleOnes, b.possibleOnes, &result)) result = ~uint64_t{0};
      return {getPossibleOnesUpTo(result, std::countr_zero(a.possibleOnes) + std::countr_zero(b.possibleOnes)),
              inst.op == Op::Mul ? a.signBitCount + b.signBitCount - int(width) - 1 : 1};
    case Op::MulHighU: return {getPossibleOnesUpTo(a.possibleOnes * b.possibleOnes >> 32)};
    case Op::UDiv:
    case Op::SDiv:
    case Op::URem:
    case Op::SRem: return computeDivisionBits(inst.op, a, b, width);
    case Op::And: return {a.possibleOnes & b.possibleOnes, minSignBitCount};
    case Op::UMin:
      return {(a.possibleOnes | b.possibleOnes) & getPossibleOnesUpTo(std::min(a.possibleOnes, b.possibleOnes)),
              minSignBitCount};
    case Op::SMax:
      if ((a.possibleOnes & b.possibleOnes) >> (width - 1) == 0)
        return {(a.possibleOnes | b.possibleOnes) & makeLowMask(width - 1), minSignBitCount};
      [[fallthrough]];
    case Op::Or:
    case Op::Xor:
    case Op::SMin:
    case Op::UMax: return {a.possibleOnes | b.possibleOnes, minSignBitCount};
    case Op::Shl:
    case Op::LShr:
    case Op::AShr: return computeShiftBits(inst.op, a, b, width);
    case Op::Permute:
      for (unsigned i = 0; i < 32; i += 8)
        if (const auto selector = uint8_t(inst.imm >> i); selector != kZeroByte)
          result |= ((a.possibleOnes << 32 | b.possibleOnes) >> 8 * selector & 0xff) << i;
      return {result};
    case Op::Concat: {
      const bool isSignExtension = b.op == Op::AShr && function.getOperand(right, 0) == left &&
                                   function.isConst(function.getOperand(right, 1), 31);
      return {b.possibleOnes << 32 | a.possibleOnes, isSignExtension ? 32 + a.signBitCount : b.signBitCount};
    }
    default: return {};
  }
}

KnownBits computeKnownBits(const Function& function, Value value, unsigned width) {
  const Inst& inst = function[value];
  const std::span<const Value> operands = function.getOperands(value);
  switch (inst.op) {
    case Op::Const: {
      const int64_t extended = signExtend(inst.imm, width);
      return {inst.imm, std::countl_zero(uint64_t(extended < 0 ? ~extended : extended)) - int(64 - width)};
    }
    case Op::Input: {
      const auto kind = PreloadedValue(inst.imm);
      if (isWorkitemId(kind))
        return {getPossibleOnesUpTo(function.attributes.maxWorkitemId[getWorkitemIdAxis(kind)])};
      const bool isStackAddress =
          isOneOf<PreloadedValue::IncomingArguments, PreloadedValue::OutgoingArguments>(kind);
      return isStackAddress ? KnownBits{abi::getStackAddressMask(abi::kStackAlign)} : KnownBits{};
    }
    case Op::Phi: return mergeKnownBits(function, operands);
    case Op::Select: return mergeKnownBits(function, operands.subspan(1));
    case Op::AddressSpaceCast: {
      // The low half is the operand's, unless a null pointer becomes -1.
      const auto [from, to] = AddressSpaceCast::fromImmediate(inst.imm);
      if (isSegment(to)) return {};
      const bool isWidened = isSegment(from) || from == AddressSpace::Global32;
      return {function[operands[0]].possibleOnes | (isWidened ? ~makeLowMask(32) : 0)};
    }
    case Op::ObjectPointer:
    case Op::Freeze:
    case Op::TemporalCopy:
    case Op::ReadFirstLane: return mergeKnownBits(function, operands);
    case Op::Extract: {
      const Inst& pair = function[operands[0]];
      if (pair.type == inst.type) return mergeKnownBits(function, operands);
      if (pair.type != Type::B64) return {};
      return {pair.possibleOnes >> 32 * inst.imm, inst.imm == 0 ? pair.signBitCount - 32 : pair.signBitCount};
    }
    case Op::FieldU:
      return {function[operands[0]].possibleOnes >> function[operands[1]].imm &
              makeLowMask(function[operands[2]].imm)};
    case Op::FieldS: return {~uint64_t{0}, 33 - int(function[operands[2]].imm)};
    case Op::PopCount: return {63};
    case Op::LeadingZeros:
    case Op::TrailingZeros: return {~uint64_t{0}, 27};
    case Op::FrameAddress: return {abi::getStackAddressMask(function.frame[inst.imm].align)};
    case Op::Load: {
      const MemoryOperand& access = function.getMemoryOperand(value);
      if (access.byteCount > 2) return {};
      return access.signExtends ? KnownBits{~uint64_t{0}, 33 - 8 * access.byteCount}
                                : KnownBits{makeLowMask(8 * access.byteCount)};
    }
    default:
      return operands.size() == 2 ? computeBinaryOpBits(function, inst, operands[0], operands[1], width)
                                  : KnownBits{};
  }
}

void setKnownBits(Inst& inst, KnownBits known, unsigned width) {
  inst.possibleOnes = known.possibleOnes & makeLowMask(width);
  const int leadingZeros = int(width) - int(std::bit_width(inst.possibleOnes));
  inst.signBitCount = uint8_t(std::clamp(std::max(known.signBitCount, leadingZeros), 1, int(width)));
}

}  // namespace

void Builder::updateKnownBits(Value value) {
  const unsigned width = function_[value].type == Type::B64 ? 64 : 32;
  setKnownBits(function_[value], computeKnownBits(function_, value, width), width);
}

void Builder::addKnownBits(Value value, const Inst& facts) {
  Inst& inst = function_[value];
  if (!isScalarType(inst.type)) return;
  setKnownBits(inst, {inst.possibleOnes & facts.possibleOnes, std::max(inst.signBitCount, facts.signBitCount)},
               getBitWidth(getIntegerType(value)));
}

void Builder::assumeAtMost(Value value, uint64_t maximum) {
  Inst& inst = function_[value];
  setKnownBits(inst, {inst.possibleOnes & getPossibleOnesUpTo(maximum), inst.signBitCount},
               getBitWidth(getIntegerType(value)));
}

}  // namespace riptide::ir
