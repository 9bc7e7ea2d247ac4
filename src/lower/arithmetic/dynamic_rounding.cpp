#include "lower/arithmetic/dynamic_rounding.h"

namespace riptide::lower {

using namespace ir;

Value DynamicRounding::createRoundsAwayFromZero(Value x) {
  const Value signBit = builder_.createLShr(builder_.createExtract(x, getDwordCount(type_) - 1), 31);
  static_assert(rounding_mode::kUpward + 1 == rounding_mode::kDownward);
  return builder_.createICmp(kEq, mode_, builder_.createAdd(signBit, rounding_mode::kUpward));
}

/// Adjusts `nearest` by 1 ULP for a directed rounding mode. `residual` has the sign of |exact result| -
/// |`nearest`|, and is NaN for a special operand.
Value DynamicRounding::applyDirection(Value nearest, Value residual) {
  const Value awayFromZero = createRoundsAwayFromZero(nearest);
  const Value larger =
      builder_.createSelect(floats_.createFCmp(kOgt, residual, 0.0), builder_.createAdd(nearest, 1), nearest);
  const Value smaller = builder_.createSelect(floats_.createFCmp(kOlt, residual, 0.0),
                                              builder_.createAdd(nearest, ~uint64_t{0}), nearest);
  const Value directed = builder_.createSelect(awayFromZero, larger, smaller);
  // The adjustment may produce a denormal, which the current mode may require to be flushed.
  return floats_.createCanonicalize(builder_.createSelect(createIsNearestMode(), nearest, directed));
}

// The residuals are computed from operands that are scaled to about 1, so that they cannot underflow.

Value DynamicRounding::createDiv(Value x, Value y) {
  x = floats_.createCanonicalize(x);
  y = floats_.createCanonicalize(y);
  const Value quotient = floats_.createDiv(x, y, {});
  const Value divisorExponent = floats_.createFrexpExponent(y);
  const Value scaled = floats_.createLdexp(floats_.createAbs(quotient),
                                           builder_.createSub(divisorExponent, floats_.createFrexpExponent(x)));
  const Value dividend = floats_.createAbs(floats_.createFrexpMantissa(x));
  const Value divisor = floats_.createAbs(floats_.createFrexpMantissa(y));
  return applyDirection(quotient, floats_.createFma(floats_.createNeg(scaled), divisor, dividend));
}

Value DynamicRounding::createSqrt(Value x) {
  x = floats_.createCanonicalize(x);
  const Value root = floats_.createSqrt(x, {});
  const Value square =
      floats_.createLdexp(x, builder_.createNeg(builder_.createShl(floats_.createFrexpExponent(root), 1)));
  const Value scaled = floats_.createFrexpMantissa(root);
  return applyDirection(root, floats_.createFma(floats_.createNeg(scaled), scaled, square));
}

/// v_rndne ignores the rounding mode, so add and subtract a bias that rounds away the fraction bits.
Value DynamicRounding::roundToIntegral(Value x) {
  const double limit = type_ == Type::B64 ? 0x1p52 : 0x1p23;
  const Value bias = floats_.createCopySign(floats_.getValue(limit), x);
  const Value rounded = floats_.createCopySign(floats_.createSub(floats_.createAdd(x, bias), bias), x);
  return floats_.createSelect(floats_.createFCmp(kOge, floats_.createAbs(x), limit), x, rounded);
}

/// Double rounding is harmless in a directed mode, so only round-to-nearest needs the round-to-odd fma.
Value DynamicRounding::createWidenedFma(Value x, Value y, Value z) {
  const Value odd = floats_.createFmaRoundToOdd(x, y, z);
  const Value directed = floats_.createFma(x, y, z);
  return builder_.createSelect(createIsNearestMode(), odd, directed);
}

Value DynamicRounding::convertToBfloat(Value x) {
  const Value nearest = floats_.convertToBfloat(x);
  const Value directed = builder_.createLShr(
      builder_.createAdd(
          builder_.createSelect(createRoundsAwayFromZero(x), builder_.getInt32(0xffff), builder_.getInt32(0)), x),
      16);
  const Value isNan = floats_.createFCmp(kUnordered, x, x);
  return builder_.createSelect(builder_.createOr(createIsNearestMode(), isNan), nearest, directed);
}

}  // namespace riptide::lower
