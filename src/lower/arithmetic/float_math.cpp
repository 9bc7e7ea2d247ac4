// Expands division, remainder, square root, exponentials, logarithms and trigonometric functions.
//
// The hardware approximations are accurate to about 1 ULP, and in single precision they flush denormals in every
// mode. Operands are therefore scaled out of the denormal range, and results are refined where they must be
// correctly rounded.
#include <cmath>
#include <numbers>

#include "ir/vliw.h"
#include "lower/arithmetic/float_expander.h"
#include "support/error.h"

namespace riptide::lower {

using namespace ir;

namespace {

/// The `!fpmath` error from which a division may multiply by a reciprocal: the accuracy that OpenCL requires.
constexpr float kFastDivisionUlps = 2.5;

/// A constant represented as `head + tail`.
struct SplitConstant {
  double head;
  double tail;
};

SplitConstant splitConstant(double value, unsigned headBits) {
  const double head = std::bit_cast<double>(std::bit_cast<uint64_t>(value) & ~makeLowMask(53 - headBits));
  return {head, value - head};
}

double getLog2OfBase(Base base) {
  return base == Base::E ? std::numbers::log2e : std::numbers::ln10 / std::numbers::ln2;
}

}  // namespace

void FloatExpander::rejectF64(const char* operationName) const {
  if (type_ == Type::B64)
    throw Unsupported(std::string(operationName) + " of a double, which needs a maths library");
}

std::pair<Value, Value> FloatExpander::createExtendedProduct(Value x, double value) {
  const SplitConstant factor = splitConstant(value, hasFma() ? 24 : 12);
  if (hasFma()) {
    const Value head = createMul(x, factor.head);
    return {head, createFma(x, factor.tail, createFma(x, factor.head, createNeg(head)))};
  }
  // The product of two 12-bit significands is exact in f32.
  const Value upper = builder_.createAnd(x, 0xfffff000);
  const Value head = createMul(upper, factor.head);
  const Value lower = createSub(x, upper);
  return {head, createFma(lower, value, createMul(upper, factor.tail))};
}

Value FloatExpander::expandDivF16(Value x, Value y) {
  FloatExpander floatOps = getF32Expander();
  const Value numerator = convertToF32(x);
  const Value denominator = convertToF32(y);
  if (!builder_.getTarget().hasFeature(Feature::Insts16Bit))
    return convertFromF32(floatOps.createDiv(numerator, denominator, {}));
  const Value reciprocal = floatOps.createUnaryOp(Op::Rcp, denominator);
  Value quotient = floatOps.createMul(numerator, reciprocal);
  quotient = floatOps.createFma(floatOps.createFma(floatOps.createNeg(denominator), quotient, numerator),
                                reciprocal, quotient);
  // The final residual only breaks a tie in the rounding to f16, so its sign and exponent suffice.
  const Value tieBreaker = builder_.createAnd(
      floatOps.createMul(floatOps.createFma(floatOps.createNeg(denominator), quotient, numerator), reciprocal),
      0xff800000);
  return builder_.createTargetInst({isa::Op::v_div_fixup_f16}, type_,
                                   {convertFromF32(floatOps.createAdd(tieBreaker, quotient)), y, x});
}

Value FloatExpander::createDiv(Value x, Value y, FastMathFlags fastMath) {
  const bool isReciprocal = x == getValue(1.0);
  const auto multiplyByNumerator = [&](Value reciprocal) {
    return isReciprocal ? reciprocal : createMul(x, reciprocal);
  };
  if (type_ == Type::B16)
    return fastMath.allowsApproximation || fastMath.allowsReciprocal
               ? multiplyByNumerator(createUnaryOp(Op::Rcp, y))
               : expandDivF16(x, y);
  if (type_ == Type::B64 && fastMath.allowsApproximation) {
    Value reciprocal = createUnaryOp(Op::Rcp, y);
    for (int step = 0; step < 2; ++step)
      reciprocal = createFma(createFma(createNeg(y), reciprocal, 1.0), reciprocal, reciprocal);
    const Value quotient = multiplyByNumerator(reciprocal);
    return createFma(createFma(createNeg(y), quotient, x), reciprocal, quotient);
  }
  if (fastMath.allowsApproximation) return multiplyByNumerator(createUnaryOp(Op::Rcp, y));
  if (type_ == Type::B32 && fastMath.maxUlpError >= 1 && (isReciprocal || fastMath.allowsReciprocal)) {
    if (!preservesDenormals()) return multiplyByNumerator(createUnaryOp(Op::Rcp, y));
    const Value scale = builder_.createNeg(createFrexpExponent(y));
    return multiplyByNumerator(createLdexp(createUnaryOp(Op::Rcp, createFrexpMantissa(y)), scale));
  }
  if (needsSoftFloat()) {
    if (fastMath.maxUlpError < kFastDivisionUlps) return expandSoftDiv(x, y);
    // Scale a divisor above 2^96, whose reciprocal could be flushed to zero.
    const Value scale = createSelect(createFCmp(kOgt, createAbs(y), 0x1p96), 0x1p-32, 1.0);
    return createMul(createMul(x, createUnaryOp(Op::Rcp, createMul(y, scale))), scale);
  }
  if (type_ == Type::B64 || fastMath.maxUlpError < kFastDivisionUlps)
    return builder_.createInst(Op::FDiv, type_, {x, y});
  const Value reciprocal = createUnaryOp(Op::Rcp, createFrexpMantissa(y));
  const Value quotient = createMul(createFrexpMantissa(x), reciprocal);
  const Value upper = createFrexpExponent(x);
  return createLdexp(quotient, builder_.createSub(upper, createFrexpExponent(y)));
}

Value FloatExpander::createRem(Value x, Value y) {
  if (type_ == Type::B16) return convertFromF32(getF32Expander().createRem(convertToF32(x), convertToF32(y)));
  // Long division of the mantissas, in which every subtraction is exact.
  const Value numerator = createAbs(x);
  const Value denominator = createAbs(y);
  const Value divisor = createFrexpMantissa(denominator);
  const Value scale = createFrexpExponent(denominator);
  const Value stepCount = builder_.createSub(createFrexpExponent(numerator), scale);
  const Values finalState = builder_.createLoop({createFrexpMantissa(numerator), stepCount}, [&](Values& state) {
    const Value rest = createSelect(createFCmp(kOge, state[0], divisor), createSub(state[0], divisor), state[0]);
    const Value shouldRepeat = builder_.createICmp(kSgt, state[1], 0);
    state = {createAdd(rest, rest), builder_.createAdd(state[1], ~uint64_t{0})};
    return shouldRepeat;
  });
  const Value reduced = createCopySign(createLdexp(finalState[0], builder_.createAdd(scale, ~uint64_t{0})), x);
  const Value result = createSelect(createFCmp(kOlt, numerator, denominator), x, reduced);
  const Value finite = createFCmp(kOlt, numerator, HUGE_VAL);
  return createSelect(builder_.createAnd(finite, createFCmp(kOgt, denominator, 0.0)), result, std::nan(""));
}

/// The hardware estimate is within 1 ULP of the correctly rounded root. The root exceeds the midpoint of two
/// adjacent floats if and only if `x` exceeds their product, and the fused residual keeps its sign even if it
/// underflows.
Value FloatExpander::expandSqrtF32(Value x) {
  const Value estimate = createUnaryOp(Op::Sqrt, x);
  const Value below = builder_.createAdd(estimate, ~uint64_t{0});
  const Value above = builder_.createAdd(estimate, 1);
  const Value root = createSelect(
      createClassTest(createNeg(createFma(below, estimate, createNeg(x))), float_class::kNegativeFinite), below,
      estimate);
  return createSelect(createClassTest(createFma(above, estimate, createNeg(x)), float_class::kNegativeFinite),
                      above, root);
}

/// Refines the reciprocal square root estimate by Goldschmidt's algorithm.
Value FloatExpander::expandSqrtF64(Value x) {
  const Value needsScaling = createFCmp(kOlt, x, 0x1p-767);
  const Value scaled =
      createLdexp(x, builder_.createSelect(needsScaling, builder_.getInt32(256), builder_.getInt32(0)));
  const Value inverse = createUnaryOp(Op::Rsq, scaled);
  Value root = createMul(scaled, inverse);
  Value half = createMul(inverse, 0.5);
  const Value error = createFma(createNeg(half), root, 0.5);
  root = createFma(root, error, root);
  half = createFma(half, error, half);
  for (int step = 0; step < 2; ++step) root = createFma(createFma(createNeg(root), root, scaled), half, root);
  root = createLdexp(root, builder_.createSelect(needsScaling, builder_.getInt32(-128), builder_.getInt32(0)));
  return createSelect(createClassTest(scaled, float_class::kZeros | float_class::kPositiveInfinity), scaled, root);
}

Value FloatExpander::createSqrt(Value x, FastMathFlags fastMath) {
  if (type_ == Type::B64) return expandSqrtF64(x);
  if (type_ == Type::B16 || fastMath.allowsApproximation || (fastMath.maxUlpError >= 1 && !preservesDenormals()))
    return createUnaryOp(Op::Sqrt, x);
  if (needsSoftFloat()) return expandSoftSqrt(x);
  if (!preservesDenormals()) return expandSqrtF32(x);
  const Value needsScaling = createFCmp(kOlt, x, 0x1p-126);
  const Value scaled =
      createLdexp(x, builder_.createSelect(needsScaling, builder_.getInt32(32), builder_.getInt32(0)));
  const Value root = fastMath.maxUlpError < 2 ? expandSqrtF32(scaled) : createUnaryOp(Op::Sqrt, scaled);
  return createLdexp(root, builder_.createSelect(needsScaling, builder_.getInt32(-16), builder_.getInt32(0)));
}

Value FloatExpander::createExp(Value x, Base base, FastMathFlags fastMath) {
  rejectF64("an exponential");
  if (base == Base::Two) {
    if (type_ == Type::B16 || !preservesDenormals()) return createUnaryOp(Op::Exp2, x);
    const Value needsScaling = createFCmp(kOlt, x, -126.0);
    const Value power = createUnaryOp(Op::Exp2, createAdd(x, createSelect(needsScaling, 64.0, 0.0)));
    return createLdexp(power, builder_.createSelect(needsScaling, builder_.getInt32(-64), builder_.getInt32(0)));
  }
  if (type_ == Type::B16)
    return convertFromF32(
        getF32Expander().createUnaryOp(Op::Exp2, getF32Expander().createMul(convertToF32(x), getLog2OfBase(base))));
  if (fastMath.allowsApproximation) return createExp(createMul(x, getLog2OfBase(base)), Base::Two, fastMath);
  const auto [head, tail] = createExtendedProduct(x, getLog2OfBase(base));
  const Value integerPart = createUnaryOp(Op::RoundEven, head);
  const Value power = createUnaryOp(Op::Exp2, createAdd(createSub(head, integerPart), tail));
  Value result = createLdexp(power, builder_.createInst(Op::F32ToS, Type::B32, {integerPart}));
  result = createSelect(createFCmp(kOlt, x, -149 / getLog2OfBase(base)), 0.0, result);
  return createSelect(createFCmp(kOgt, x, 128 / getLog2OfBase(base)), HUGE_VAL, result);
}

Value FloatExpander::createLog(Value x, Base base, FastMathFlags fastMath) {
  rejectF64("a logarithm");
  const double inverse = base == Base::Two ? 1 : 1 / getLog2OfBase(base);
  const Value needsScaling = type_ == Type::B32 && preservesDenormals() ? createFCmp(kOlt, x, 0x1p-126) : Value{};
  const Value binaryLog = createUnaryOp(
      Op::Log2, needsScaling ? createLdexp(x, builder_.createSelect(needsScaling, builder_.getInt32(32),
                                                                    builder_.getInt32(0)))
                             : x);
  Value result = binaryLog;
  if (base != Base::Two && (type_ == Type::B16 || fastMath.allowsApproximation)) {
    result = createMul(binaryLog, inverse);
  } else if (base != Base::Two) {
    const auto [head, tail] = createExtendedProduct(binaryLog, inverse);
    const Value sum = createAdd(head, tail);
    result = createSelect(createFCmp(kOlt, createAbs(binaryLog), HUGE_VAL), sum, binaryLog);
  }
  return needsScaling ? createSub(result, createSelect(needsScaling, 32 * inverse, 0.0)) : result;
}

Value FloatExpander::createPow(Value x, Value y) {
  rejectF64("a power");
  if (type_ == Type::B16) return convertFromF32(getF32Expander().createPow(convertToF32(x), convertToF32(y)));
  // The legacy multiplication returns 0 if either operand is 0, which gives the correct result for x^0 and 1^y.
  const uint64_t product = builder_.getTarget().isVliw()
                               ? VliwInstInfo{VliwInstInfo::Kind::MulLegacy}.toImmediate()
                               : TargetInstInfo{isa::Op::v_mul_dx9_zero_f32}.toImmediate();
  return createExp(builder_.createInst(Op::TargetInst, type_, {y, createLog(x, Base::Two, {})}, product), Base::Two,
                   {});
}

Value FloatExpander::createSinCos(Op op, Value x) {
  rejectF64("a sine or cosine");
  const Value revolutions = createMul(x, 0.5 * std::numbers::inv_pi);
  return this->createUnaryOp(op, builder_.getTarget().hasFeature(Feature::TrigReducedRange)
                                     ? this->createUnaryOp(Op::Fract, revolutions)
                                     : revolutions);
}

}  // namespace riptide::lower
