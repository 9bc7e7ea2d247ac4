// Expands sign operations, class tests, rounding, minimum and maximum, ldexp and frexp.
#include "lower/arithmetic/float_expander.h"

#include <cmath>
#include <limits>

namespace riptide::lower {

using namespace ir;

bool FloatExpander::preservesDenormals() const {
  const Attributes& attributes = builder_.getFunction().attributes;
  return type_ == Type::B32 ? attributes.preservesDenormals32 : attributes.preservesDenormals16And64;
}

Value FloatExpander::createClassTest(Value x, uint32_t mask) {
  if (needsSoftFloat() || (type_ == Type::B16 && !builder_.getTarget().hasFeature(Feature::Insts16Bit)))
    return expandSoftClassTest(x, mask);
  return builder_.createInst(Op::FClass, Type::Bool, {x, builder_.getInt32(mask)},
                             Comparison{0, false, type_}.toImmediate());
}

Value FloatExpander::createCopySign(Value magnitude, Value sign) {
  if (type_ == Type::B64) {
    const Value low = builder_.extractLow(magnitude);
    const Value high = builder_.extractHigh(magnitude);
    return builder_.createConcat(low, getF32Expander().createCopySign(high, builder_.extractHigh(sign)));
  }
  const uint32_t magnitudeMask = makeLowMask(getBitWidth(type_) - 1);
  const Value magnitudeBits = builder_.createAnd(magnitude, magnitudeMask);
  return builder_.createOr(magnitudeBits, builder_.createAnd(sign, ~magnitudeMask));
}

/// The number of operand levels that isCanonical inspects. Trades removed canonicalisations for compile time.
constexpr unsigned kMaxCanonicalSearchDepth = 3;

/// Returns whether `x` is known to be canonical. FMin, FMax, FNeg and FAbs are canonical if their operands are.
static bool isCanonical(const Function& function, Value x, Type type, unsigned depth = kMaxCanonicalSearchDepth) {
  const Inst& inst = function[x];
  if (inst.op == Op::Const)
    return type == Type::B32 && (inst.imm == 0 || std::isnormal(std::bit_cast<float>(uint32_t(inst.imm))));
  if (inst.type != type) return false;
  if (inst.op == Op::TargetInst) return inst.imm == kSaturate.toImmediate();
  if (inst.op != Op::FMin && inst.op != Op::FMax && inst.op != Op::FNeg && inst.op != Op::FAbs)
    return hasTrait(inst.op, trait::Float);
  return depth > 0 && std::ranges::all_of(function.getOperands(x), [&](Value operand) {
           return isCanonical(function, operand, type, depth - 1);
         });
}

Value FloatExpander::createCanonicalize(Value x) {
  if (isCanonical(builder_.getFunction(), x, type_)) return x;
  // Before gfx9, v_min and v_max do not flush denormals.
  return builder_.getTarget().isAtLeast(Generation::Gfx9) ? builder_.createFloatOp(Op::FMax, type_, {x, x})
                                                          : createMul(x, 1.0);
}

Value FloatExpander::createRoundToIntegral(Op op, Value x) {
  if (type_ != Type::B64 || builder_.getTarget().isAtLeast(Generation::Gfx7)) return this->createUnaryOp(op, x);
  // Adding 2^52 rounds away the fraction bits.
  const Value magnitude = createAbs(x);
  const Value nearest = createSelect(createFCmp(kOlt, magnitude, 0x1p52),
                                     createCopySign(createSub(createAdd(magnitude, 0x1p52), 0x1p52), x), x);
  if (op == Op::RoundEven) return nearest;
  const Value overshoots = op == Op::Trunc ? createFCmp(kOgt, createAbs(nearest), magnitude)
                                           : createFCmp(op == Op::Floor ? kOgt : kOlt, nearest, x);
  const Value step = op == Op::Trunc ? createCopySign(getValue(1.0), x) : getValue(op == Op::Floor ? 1.0 : -1.0);
  return createCopySign(createSelect(overshoots, createSub(nearest, step), nearest), x);
}

Value FloatExpander::createRoundHalfAway(Value x) {
  const Value truncated = createRoundToIntegral(Op::Trunc, x);
  return createAdd(
      truncated,
      createCopySign(createSelect(createFCmp(kOge, createAbs(createSub(x, truncated)), 0.5), 1.0, 0.0), x));
}

Value FloatExpander::createMinMaxNum(Op op, Value x, Value y) {
  if (builder_.getTarget().isVliw()) return builder_.createFloatOp(op, type_, {x, y});
  // v_min and v_max return NaN for a signalling NaN operand, so quiet the operands first.
  const auto quietNan = [&](Value value) {
    const bool isNumber =
        builder_.getFunction().isConst(value) &&
        (builder_[value].imm & makeLowMask(getBitWidth(type_) - 1)) <= builder_[getValue(HUGE_VAL)].imm;
    return isNumber || builder_[value].op == Op::FMin || builder_[value].op == Op::FMax ? value
                                                                                        : createCanonicalize(value);
  };
  return builder_.createFloatOp(op, type_, {quietNan(x), quietNan(y)});
}

Value FloatExpander::createMinimumMaximum(Op op, Value x, Value y) {
  using enum isa::Op;
  static constexpr isa::Op kNative[2][3] = {{v_minimum_f16, v_minimum_f32, v_minimum_f64},
                                            {v_maximum_f16, v_maximum_f32, v_maximum_f64}};
  if (const isa::Op native = kNative[op == Op::FMax][getWidthIndex(type_)];
      isa::isAvailable(native, builder_.getTarget()))
    return builder_.createTargetInst({native}, type_, {x, y});
  const Value number = builder_.createFloatOp(op, type_, {x, y});
  return createSelect(createFCmp(kOrdered, x, y), number, std::numeric_limits<double>::quiet_NaN());
}

Value FloatExpander::createLdexp(Value x, Value exponent) {
  if (needsSoftFloat()) return expandSoftLdexp(x, exponent);
  if (type_ == Type::B16 && builder_.getTarget().isVliw())
    return convertFromF32(getF32Expander().createLdexp(convertToF32(x), exponent));
  if (type_ == Type::B16 && !builder_.fitsSigned(exponent, 16))
    exponent = builder_.createBinaryOp(Op::SMax, builder_.createBinaryOp(Op::SMin, exponent, builder_.getInt32(64)),
                                       builder_.getInt32(-64));
  return builder_.createFloatOp(Op::Ldexp, type_, {x, exponent});
}

// On gfx6, v_frexp_mant and v_frexp_exp give wrong results for infinities.

Value FloatExpander::createFrexpMantissa(Value x) {
  if (needsSoftFloat())
    return createSelect(createIsNormal(x), builder_.createOr(builder_.createAnd(x, 0x807fffff), getValue(0.5)),
                        createMul(x, 1.0));
  if (type_ == Type::B16 && builder_.getTarget().isVliw())
    return convertFromF32(getF32Expander().createFrexpMantissa(convertToF32(x)));
  const Value result = createUnaryOp(Op::Mantissa, x);
  return builder_.getTarget().isAtLeast(Generation::Gfx7)
             ? result
             : createSelect(createClassTest(x, float_class::kFinite), result, x);
}

Value FloatExpander::createFrexpExponent(Value x) {
  if (type_ == Type::B16) return getF32Expander().createFrexpExponent(convertToF32(x));
  if (needsSoftFloat())
    return builder_.createSelect(createIsNormal(x), builder_.createAdd(extractExponentField(x), -uint64_t{126}),
                                 builder_.getInt32(0));
  const Value result = builder_.createInst(type_ == Type::B64 ? Op::Exponent64 : Op::Exponent, Type::B32, {x});
  return builder_.getTarget().isAtLeast(Generation::Gfx7)
             ? result
             : builder_.createSelect(createClassTest(x, float_class::kFinite), result, builder_.getInt32(0));
}

}  // namespace riptide::lower
