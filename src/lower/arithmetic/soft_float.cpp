// Implements floating-point operations with integer instructions where the hardware has no instruction for them.
// All except the class test are for single precision with denormals flushed.
#include "lower/arithmetic/float_expander.h"

namespace riptide::lower {

using namespace ir;

namespace {

constexpr unsigned kFractionBits = 23;
constexpr uint32_t kHiddenBit = 1 << kFractionBits, kSignBit = 0x80000000, kInfinity = 0x7f800000;

Value extractSignificand(Builder& builder, Value x) {
  return builder.createOr(builder.createAnd(x, kHiddenBit - 1), builder.getInt32(kHiddenBit));
}
Value convertBoolToInt(Builder& builder, Value condition) {
  return builder.createSelect(condition, builder.getInt32(1), builder.getInt32(0));
}

}  // namespace

/// Each class is a contiguous range of bit patterns. The negative classes are the same ranges with the sign bit
/// set.
Value FloatExpander::expandSoftClassTest(Value x, uint32_t mask) {
  static constexpr uint32_t kStarts[2][7] = {{0, 1, 0x400, 0x7c00, 0x7c01, 0x7e00, 0x8000},
                                             {0, 1, kHiddenBit, kInfinity, kInfinity + 1, 0x7fc00000, kSignBit}};
  static constexpr unsigned kClasses[2][6] = {{6, 7, 8, 9, 0, 1}, {5, 4, 3, 2, 0, 1}};
  const uint32_t* const starts = kStarts[type_ == Type::B32];
  const uint32_t signBit = starts[6];
  unsigned classMasks[2] = {};
  for (unsigned negative = 0; negative < 2; ++negative)
    for (unsigned i = 0; i < 6; ++i) classMasks[negative] |= (mask >> kClasses[negative][i] & 1) << i;
  const bool ignoresSign = classMasks[0] == classMasks[1];
  const Value bits = builder_.createAnd(x, ignoresSign ? signBit - 1 : signBit | (signBit - 1));
  Value result = builder_.getBool(false);
  for (unsigned negative = 0; negative < (ignoresSign ? 1 : 2); ++negative) {
    for (unsigned remaining = classMasks[negative]; remaining != 0;) {
      const unsigned first = std::countr_zero(remaining), end = first + std::countr_one(remaining >> first);
      const Value distance = builder_.createSub(bits, builder_.getInt32(starts[first] + negative * signBit));
      result = builder_.createOr(result, builder_.createICmp(kUlt, distance, starts[end] - starts[first]));
      remaining &= ~makeLowMask(end);
    }
  }
  return result;
}

/// Returns `bits` if the exponent `field` is in the normal range, else zero or infinity, with the sign of `sign`.
Value FloatExpander::packSoftFloat(Value sign, Value field, Value bits) {
  const Value large =
      builder_.createSelect(builder_.createICmp(kSgt, field, 254), builder_.getInt32(kInfinity), bits);
  return createCopySign(builder_.createSelect(builder_.createICmp(kSgt, field, 0), large, builder_.getInt32(0)),
                        sign);
}

Value FloatExpander::expandSoftLdexp(Value x, Value exponent) {
  if (builder_.fitsSigned(exponent, 7))
    return createMul(x, builder_.createShl(builder_.createAdd(exponent, 127), kFractionBits));
  const Value field = builder_.createAdd(builder_.createBinaryOp(Op::SMin, exponent, builder_.getInt32(255)),
                                         extractExponentField(x));
  const Value scaled = packSoftFloat(x, field, builder_.createAdd(builder_.createShl(exponent, kFractionBits), x));
  return createSelect(createIsNormal(x), scaled, createMul(x, 1.0));
}

// Division and square root start from the hardware's estimate of the 24-bit significand. The error is small, so the
// low 32 bits of a product give the exact remainder, which determines the rounding. Neither result can be a tie.

Value FloatExpander::expandSoftDiv(Value x, Value y) {
  const Value divisor = extractSignificand(builder_, y);
  const Value unscaled = extractSignificand(builder_, x);
  const Value normalizeShift = convertBoolToInt(builder_, builder_.createICmp(kUlt, unscaled, divisor));
  const Value dividend = builder_.createBinaryOp(Op::Shl, unscaled, normalizeShift);
  const Value reciprocal = createUnaryOp(Op::Rcp, createUnaryOp(Op::UToF32, divisor));
  const auto computeRemainder = [&](Value quotient) {
    const Value product = builder_.createMul(quotient, divisor);
    return builder_.createSub(builder_.createShl(dividend, kFractionBits), product);
  };
  Value quotient =
      createUnaryOp(Op::F32ToS, createMul(createMul(createUnaryOp(Op::UToF32, dividend), reciprocal), 0x1p23));
  quotient = builder_.createAdd(
      quotient,
      createUnaryOp(
          Op::F32ToS,
          createUnaryOp(Op::Floor, createMul(createUnaryOp(Op::SToF32, computeRemainder(quotient)), reciprocal))));
  quotient = builder_.createAdd(
      quotient, convertBoolToInt(builder_, builder_.createICmp(
                                               kSgt, builder_.createShl(computeRemainder(quotient), 1), divisor)));

  const Value dividendExponent = builder_.createSub(extractExponentField(x), normalizeShift);
  // The bias is 126 instead of 127, because the quotient's hidden bit adds 1 to the exponent.
  const Value resultExponent =
      builder_.createAdd(builder_.createSub(dividendExponent, extractExponentField(y)), 126);
  const Value bits = builder_.createAdd(builder_.createShl(resultExponent, kFractionBits), quotient);
  const Value field = builder_.createAdd(builder_.createLShr(quotient, kFractionBits), resultExponent);
  const Value result = packSoftFloat(builder_.createXor(x, y), field, bits);
  const Value isOrdinary = createIsNormal(y);
  const Value special =
      createMul(x, createUnaryOp(Op::Rcp, createSelect(isOrdinary, createCopySign(getValue(1.0), y), y)));
  return createSelect(builder_.createAnd(createIsNormal(x), isOrdinary), result, special);
}

Value FloatExpander::expandSoftSqrt(Value x) {
  const Value field = builder_.createAdd(extractExponentField(x), 125);
  const Value isOdd = builder_.createAnd(field, 1);
  const Value scaled = builder_.createBinaryOp(Op::Shl, extractSignificand(builder_, x), isOdd);
  const Value square = builder_.createShl(scaled, kFractionBits);
  Value root =
      createUnaryOp(Op::F32ToS, createUnaryOp(Op::Sqrt, createMul(createUnaryOp(Op::UToF32, scaled), 0x1p23)));
  for (unsigned step = 0; step < 2; ++step) {
    const Value remainder = builder_.createSub(square, builder_.createMul(root, root));
    const Value up = convertBoolToInt(builder_, builder_.createICmp(kSgt, remainder, root));
    const Value down =
        convertBoolToInt(builder_, builder_.createICmp(kSle, builder_.createAdd(remainder, root), 0));
    root = builder_.createSub(builder_.createAdd(root, up), down);
  }
  const Value result = builder_.createAdd(builder_.createShl(builder_.createLShr(field, 1), kFractionBits), root);
  const Value isOrdinary =
      builder_.createICmp(kUlt, builder_.createSub(x, builder_.getInt32(kHiddenBit)), kInfinity - kHiddenBit);
  return createSelect(isOrdinary, result, createUnaryOp(Op::Sqrt, x));
}

}  // namespace riptide::lower
