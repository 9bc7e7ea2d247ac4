// Expands bit counts, byte swaps, bit reversals, funnel shifts, and bit extraction and deposit, of any width.
#include "lower/arithmetic/integer_expander.h"

namespace riptide::lower {

using namespace ir;

void IntegerExpander::appendDwords(const WideInteger& x, Values& out) {
  for (unsigned i = 0; i < divideCeil(x.bitWidth, 32); ++i)
    out.push_back(builder_.createExtract(x.limbs[i / 2], i % 2));
}

WideInteger IntegerExpander::createFromDwords(std::span<const Value> dwords, unsigned bitWidth) {
  if (bitWidth <= 32) return {{dwords[0]}, bitWidth};
  WideInteger result{{}, bitWidth};
  for (unsigned i = 0; 32 * i < bitWidth; i += 2)
    result.limbs.push_back(
        builder_.createConcat(dwords[i], 32 * (i + 1) < bitWidth ? dwords[i + 1] : builder_.getInt32(0)));
  return result;
}

Value IntegerExpander::createPopCount(const WideInteger& x) {
  Values dwords;
  appendDwords(extendInReg(x, false), dwords);
  Value total = builder_.getInt32(0);
  for (Value dword : dwords)
    total = builder_.createAdd(total, builder_.createInst(Op::PopCount, Type::B32, {dword}));
  return total;
}

Value IntegerExpander::createCountZeros(const WideInteger& x, bool isLeading, bool mayBeZero) {
  Values dwords;
  appendDwords(isLeading ? createShift(Op::Shl, extendOrTruncate(x, roundUp(x.bitWidth, 32), false),
                                       builder_.getInt32(-x.bitWidth % 32))
                         : x,
               dwords);
  if (isLeading) std::ranges::reverse(dwords);
  // A zero dword counts as all ones. The Or preserves that value, so the unsigned minimum ignores it.
  Value minCount;
  for (unsigned i = 0; i < dwords.size(); ++i) {
    const Value count =
        builder_.createInst(isLeading ? Op::LeadingZeros : Op::TrailingZeros, Type::B32, {dwords[i]});
    const Value total = builder_.createOr(count, builder_.getInt32(32 * i));
    minCount = minCount ? builder_.createBinaryOp(Op::UMin, minCount, total) : total;
  }
  return mayBeZero ? builder_.createBinaryOp(Op::UMin, minCount, builder_.getInt32(x.bitWidth)) : minCount;
}

WideInteger IntegerExpander::createByteSwap(const WideInteger& x) {
  Values dwords;
  Values swapped;
  appendDwords(x, dwords);
  const unsigned byteCount = x.bitWidth / 8;
  for (unsigned first = 0; first < byteCount; first += 4) {
    DwordBytes bytes{};
    for (unsigned i = first; i < std::min(first + 4, byteCount); ++i)
      bytes[i % 4] = {dwords[(byteCount - 1 - i) / 4], uint8_t((byteCount - 1 - i) % 4)};
    swapped.push_back(builder_.gatherBytes(bytes));
  }
  return createFromDwords(swapped, x.bitWidth);
}

WideInteger IntegerExpander::createBitReverse(const WideInteger& x) {
  Values dwords;
  appendDwords(x, dwords);
  std::ranges::reverse(dwords);
  for (Value& dword : dwords) dword = builder_.createInst(Op::BitReverse, Type::B32, {dword});
  return extendOrTruncate(
      createShift(Op::LShr, createFromDwords(dwords, 32 * dwords.size()), builder_.getInt32(-x.bitWidth % 32)),
      x.bitWidth, false);
}

WideInteger IntegerExpander::createFunnelShift(const WideInteger& high, const WideInteger& low,
                                               const WideInteger& amount, bool isLeft) {
  const unsigned bitWidth = high.bitWidth;
  const auto createFunnelRight = [&](Value upper, Value lower, Value shiftAmount) {
    return builder_.createInst(Op::FunnelRight, Type::B32, {upper, lower, shiftAmount});
  };
  // FunnelRight reduces its amount modulo 32, so a 32-bit shift needs no remainder.
  const Value shiftAmount =
      bitWidth == 32
          ? amount.getLowLimb()
          : extendOrTruncate(createDivRem(amount, getConstant(bitWidth, bitWidth), false, true), 32, false)
                .getLowLimb();
  if (bitWidth % 32 == 0 && builder_.getFunction().isConst(shiftAmount)) {
    const auto count = unsigned(builder_[shiftAmount].imm % bitWidth);
    const unsigned rightAmount = isLeft ? bitWidth - count : count;

    Values dwords;
    Values result;
    appendDwords(low, dwords);
    appendDwords(high, dwords);
    dwords.push_back(builder_.getInt32(0));
    for (unsigned i = rightAmount / 32; result.size() < bitWidth / 32; ++i)
      result.push_back(createFunnelRight(dwords[i + 1], dwords[i], builder_.getInt32(rightAmount % 32)));
    return createFromDwords(result, bitWidth);
  }
  if (bitWidth == 32) {
    const Value upper = high.getLowLimb(), lower = low.getLowLimb();
    if (!isLeft || upper == lower)
      return {{createFunnelRight(upper, lower, isLeft ? builder_.createNeg(shiftAmount) : shiftAmount)}, bitWidth};
    const Value lowerByOne = createFunnelRight(upper, lower, builder_.getInt32(1));
    const Value upperByOne = builder_.createLShr(upper, 1);
    return {{createFunnelRight(upperByOne, lowerByOne, builder_.createNot(shiftAmount))}, bitWidth};
  }

  const Value inverseAmount = builder_.createSub(builder_.getInt32(bitWidth - 1), shiftAmount);
  const WideInteger upper =
      isLeft ? createShift(Op::Shl, high, shiftAmount)
             : createShift(Op::Shl, createShift(Op::Shl, high, builder_.getInt32(1)), inverseAmount);
  const WideInteger lower =
      isLeft ? createShift(Op::LShr, createShift(Op::LShr, low, builder_.getInt32(1)), inverseAmount)
             : createShift(Op::LShr, low, shiftAmount);
  return createBinaryOp(Op::Or, upper, lower);
}

/// Shifts the bits of `x` that are in `movedBits` right by `distance`. Their new positions must be vacant.
WideInteger IntegerExpander::moveBitsRight(const WideInteger& x, const WideInteger& movedBits, unsigned distance) {
  const WideInteger moved = createBinaryOp(Op::And, x, movedBits);
  return createBinaryOp(Op::Or, createBinaryOp(Op::Xor, x, moved),
                        createShift(Op::LShr, moved, builder_.getInt32(distance)));
}

/// Packing moves each bit of `mask` right by the number of zeros below it. Element i of the result selects the
/// bits that move by 2^i, after the shorter moves (Hacker's Delight, section 7-4).
llvm::SmallVector<WideInteger, 6> IntegerExpander::computeBitMoves(WideInteger mask) {
  const unsigned bitWidth = mask.bitWidth;
  const WideInteger allOnes = getConstant(bitWidth, -1);
  llvm::SmallVector<WideInteger, 6> moves;
  WideInteger zeros = createBinaryOp(Op::Xor, mask, allOnes);
  for (unsigned distance = 1; distance < bitWidth; distance *= 2) {
    WideInteger parity = zeros;  // of the zeros at or below each position
    for (unsigned shift = 1; shift < bitWidth; shift *= 2)
      parity = createBinaryOp(Op::Xor, parity, createShift(Op::Shl, parity, builder_.getInt32(shift)));
    moves.push_back(createBinaryOp(Op::And, parity, mask));
    mask = moveBitsRight(mask, moves.back(), distance);
    zeros = createBinaryOp(Op::And, zeros, createBinaryOp(Op::Xor, parity, allOnes));
  }
  return moves;
}

WideInteger IntegerExpander::createBitExtract(const WideInteger& x, const WideInteger& mask) {
  WideInteger result = createBinaryOp(Op::And, x, mask);
  for (auto [step, movedBits] : llvm::enumerate(computeBitMoves(mask)))
    result = moveBitsRight(result, movedBits, 1U << step);
  return result;
}

WideInteger IntegerExpander::createBitDeposit(const WideInteger& x, const WideInteger& mask) {
  const llvm::SmallVector<WideInteger, 6> moves = computeBitMoves(mask);
  WideInteger result = x;
  for (size_t step = moves.size(); step-- > 0;) {
    const WideInteger shifted = createShift(Op::Shl, result, builder_.getInt32(1U << step));
    const WideInteger changedBits = createBinaryOp(Op::And, createBinaryOp(Op::Xor, result, shifted), moves[step]);
    result = createBinaryOp(Op::Xor, result, changedBits);
  }
  return createBinaryOp(Op::And, result, mask);
}

}  // namespace riptide::lower
