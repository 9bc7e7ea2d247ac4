// Division by a constant becomes a multiplication (Granlund and Montgomery). Otherwise a floating-point reciprocal
// gives an underestimate, Newton's method refines it, and two correction steps make it exact (Rodeheffer, "Software
// Integer Division"). Widths above 64 bits use a long-division loop that produces one bit per iteration.
#include "lower/arithmetic/integer_division.h"

#include "llvm/Support/DivisionByConstantInfo.h"
#include "lower/arithmetic/float_expander.h"

namespace riptide::lower {
namespace {

using namespace ir;

/// For operands of at most this many bits, the error of `x * rcp(y)` cannot raise the quotient to the next integer.
constexpr unsigned kMaxFloatDivisionBits = 20;

struct DivRemResult {
  Value quotient;
  Value remainder;
};

Value expandUDivByConstant(Builder& builder, Value x, const llvm::APInt& divisor) {
  const unsigned leadingZeros = divisor.getBitWidth() - std::bit_width(builder.getUnsignedMax(x));
  const auto magic =
      llvm::UnsignedDivisionByConstantInfo::get(divisor, std::min(leadingZeros, divisor.countl_zero()));
  const Value shifted = builder.createLShr(x, magic.PreShift);
  Value quotient = IntegerExpander(builder).createMulHigh(
      shifted, builder.getConstantLike(x, magic.Magic.getZExtValue()), false);
  if (magic.IsAdd) quotient = builder.createAdd(builder.createLShr(builder.createSub(x, quotient), 1), quotient);
  return builder.createLShr(quotient, magic.PostShift);
}

Value expandSDivByConstant(Builder& builder, Value x, const llvm::APInt& divisor) {
  const unsigned width = divisor.getBitWidth();
  if (divisor.abs().isPowerOf2()) {
    const unsigned log = divisor.countr_zero();
    const Value quotient =
        log == 0
            ? x
            : builder.createAShr(
                  builder.createAdd(x, builder.createLShr(builder.createAShr(x, width - 1), width - log)), log);
    return divisor.isNegative() ? builder.createNeg(quotient) : quotient;
  }
  const auto magic = llvm::SignedDivisionByConstantInfo::get(divisor);
  Value quotient =
      IntegerExpander(builder).createMulHigh(x, builder.getConstantLike(x, magic.Magic.getZExtValue()), true);
  if (divisor.isNegative() != magic.Magic.isNegative())
    quotient = builder.createBinaryOp(divisor.isNegative() ? Op::Sub : Op::Add, quotient, x);
  quotient = builder.createAShr(quotient, magic.ShiftAmount);
  return builder.createAdd(quotient, builder.createLShr(quotient, width - 1));
}

/// Returns a slight underestimate of 2^width / `y`.
Value estimateReciprocal(Builder& builder, Value y) {
  FloatExpander floatOps(builder, Type::B32);
  const auto convertToInteger = [&](Value value) {
    return builder.createInst(Op::F32ToU, Type::B32, {value}, kStartsDivision);
  };
  if (builder.getType(y) != Type::B64)
    return convertToInteger(
        floatOps.createMul(floatOps.createUnaryOp(Op::Rcp, floatOps.createUnaryOp(Op::UToF32, y)), 0x1.fffffcp31));
  const Value lower = floatOps.createUnaryOp(Op::UToF32, builder.extractLow(y));
  const Value divisor =
      floatOps.createFma(floatOps.createUnaryOp(Op::UToF32, builder.extractHigh(y)), 0x1p32, lower);
  const Value scaled = floatOps.createMul(floatOps.createUnaryOp(Op::Rcp, divisor), 0x1.fffff8p63);
  const Value upper = floatOps.createUnaryOp(Op::Trunc, floatOps.createMul(scaled, 0x1p-32));
  const Value rest = convertToInteger(floatOps.createFma(upper, -0x1p32, scaled));
  return builder.createConcat(rest, convertToInteger(upper));
}

DivRemResult expandUDivRem(Builder& builder, Value x, Value y) {
  IntegerExpander integerOps(builder);
  Value quotient;
  unsigned correctionCount = 2;
  if (builder.getType(x) != Type::B64 && builder.fitsUnsigned(x, kMaxFloatDivisionBits) &&
      builder.fitsUnsigned(y, kMaxFloatDivisionBits)) {
    FloatExpander floatOps(builder, Type::B32);
    const Value reciprocal = floatOps.createUnaryOp(Op::Rcp, floatOps.createUnaryOp(Op::UToF32, y));
    quotient = builder.createInst(Op::F32ToU, Type::B32,
                                  {floatOps.createMul(floatOps.createUnaryOp(Op::UToF32, x), reciprocal)});
    builder.assumeAtMost(quotient, makeLowMask(kMaxFloatDivisionBits));
    correctionCount = 1;
  } else {
    const Value negated = builder.createNeg(y);
    Value reciprocal = estimateReciprocal(builder, y);
    for (unsigned step = 0; step < getDwordCount(builder.getType(x)); ++step)
      reciprocal = builder.createAdd(
          reciprocal, integerOps.createMulHigh(reciprocal, builder.createMul(negated, reciprocal), false));
    quotient = integerOps.createMulHigh(x, reciprocal, false);
  }
  Value remainder = builder.createSub(x, builder.createMul(quotient, y));
  for (; correctionCount > 0; --correctionCount) {
    const Value tooSmall = builder.createICmp(kUge, remainder, y);
    quotient = builder.createSelect(tooSmall, builder.createAdd(quotient, 1), quotient);
    remainder = builder.createSelect(tooSmall, builder.createSub(remainder, y), remainder);
  }
  return {quotient, remainder};
}

/// Divides one limb by another. The builder must have failed to fold the division.
Value expandLimbDivision(Builder& builder, Value x, Value y, bool isSigned, bool isRemainder) {
  const unsigned width = getBitWidth(builder.getIntegerType(x));
  if (builder.getFunction().isConst(y)) {
    const llvm::APInt divisor(width, builder[y].imm);
    const Value quotient =
        isSigned ? expandSDivByConstant(builder, x, divisor) : expandUDivByConstant(builder, x, divisor);
    return isRemainder ? builder.createSub(x, builder.createMul(quotient, y)) : quotient;
  }
  const auto applySign = [&](Value value, Value sign) {
    return builder.createSub(builder.createXor(value, sign), sign);
  };
  const auto createMagnitude = [&](Value value) {
    if (!isSigned || builder.fitsUnsigned(value, width - 1)) return value;
    const Value result = width == 32 ? builder.createBinaryOp(Op::SMax, value, builder.createNeg(value))
                                     : applySign(value, builder.createAShr(value, 63));
    builder.assumeAtMost(result, uint64_t{1} << (width - builder[value].signBitCount));
    return result;
  };
  const Value dividend = createMagnitude(x);
  const DivRemResult division = expandUDivRem(builder, dividend, createMagnitude(y));
  const Value result = isRemainder ? division.remainder : division.quotient;
  return isSigned ? applySign(result, builder.createAShr(isRemainder ? x : builder.createXor(x, y), width - 1))
                  : result;
}

/// Expands restoring division: each iteration shifts one dividend bit into the remainder and one quotient bit into
/// the dividend's register.
WideInteger expandLongDivision(Builder& builder, const WideInteger& x, const WideInteger& y, bool isRemainder) {
  IntegerExpander integerOps(builder);
  Values initialState(x.limbs.begin(), x.limbs.end());
  initialState.append(x.limbs.size(), builder.getInt64(0));
  initialState.push_back(builder.getInt32(x.bitWidth));
  const auto getStateInteger = [&](const Values& state, size_t index) {
    const auto* const first = state.begin() + index * x.limbs.size();
    return WideInteger{{first, first + x.limbs.size()}, x.bitWidth};
  };
  const Values finalState = builder.createLoop(initialState, [&](Values& state) {
    const Value one = builder.getInt32(1);
    const WideInteger topBit =
        integerOps.createShift(Op::LShr, getStateInteger(state, 0), builder.getInt32(x.bitWidth - 1));
    const WideInteger partial =
        integerOps.createBinaryOp(Op::Or, integerOps.createShift(Op::Shl, getStateInteger(state, 1), one), topBit);
    const Value fits = integerOps.createICmp(kUge, partial, y);
    const WideInteger remainder =
        integerOps.createSelect(fits, integerOps.createBinaryOp(Op::Sub, partial, y), partial);
    WideInteger quotient = integerOps.createShift(Op::Shl, getStateInteger(state, 0), one);
    quotient.limbs[0] = builder.createOr(quotient.getLowLimb(),
                                         builder.createSelect(fits, builder.getInt64(1), builder.getInt64(0)));
    std::ranges::copy(remainder.limbs, std::ranges::copy(quotient.limbs, state.begin()).out);
    state.back() = builder.createSub(state.back(), one);
    return builder.createICmp(kNe, state.back(), 0);
  });
  return getStateInteger(finalState, isRemainder ? 1 : 0);
}

/// Divides the tuples `x` and `y`, which hold integers of `bitWidth` bits.
Value expandWideDivision(Builder& builder, Op op, Value x, Value y, unsigned bitWidth) {
  IntegerExpander integerOps(builder);
  const auto unpackInteger = [&](Value tuple) {
    Values dwords;
    builder.appendDwords(tuple, dwords);
    return integerOps.createFromDwords(dwords, bitWidth);
  };
  const WideInteger left = unpackInteger(x);
  const WideInteger right = unpackInteger(y);
  const bool isRemainder = isIntegerRemainder(op);
  WideInteger result;
  if (isSignedDivision(op)) {
    const WideInteger dividend = integerOps.createAbs(left);
    const WideInteger magnitude = expandLongDivision(builder, dividend, integerOps.createAbs(right), isRemainder);
    const Value isNegative =
        integerOps.createIsNegative(isRemainder ? left : integerOps.createBinaryOp(Op::Xor, left, right));
    result = integerOps.createSelect(isNegative, integerOps.createNeg(magnitude), magnitude);
  } else {
    result = expandLongDivision(builder, left, right, isRemainder);
  }
  Values dwords;
  integerOps.appendDwords(result, dwords);
  return builder.createConcat(dwords);
}

}  // namespace

Value expandIntegerDivision(Builder& builder, Value division) {
  const Inst inst = builder[division];
  const Value x = builder.getFunction().getOperand(division, 0);
  const Value y = builder.getFunction().getOperand(division, 1);
  if (isWiderThan64Bits(inst.type)) return expandWideDivision(builder, inst.op, x, y, unsigned(inst.imm));
  const uint32_t firstNewIndex = builder.getFunction().getValueCount();
  const Value result = expandLimbDivision(builder, x, y, isSignedDivision(inst.op), isIntegerRemainder(inst.op));
  if (result.index >= firstNewIndex) builder.addKnownBits(result, inst);
  return result;
}

WideInteger IntegerExpander::createDivRem(const WideInteger& x, const WideInteger& y, bool isSigned,
                                          bool isRemainder) {
  const Op unsignedOp = isRemainder ? Op::URem : Op::UDiv;
  const Op signedOp = isRemainder ? Op::SRem : Op::SDiv;
  const Op op = isSigned ? signedOp : unsignedOp;
  const WideInteger left = extendInReg(x, isSigned);
  const WideInteger right = extendInReg(y, isSigned);
  const auto isZero = [&](Value limb) { return builder_.getFunction().isConst(limb, 0); };
  const auto fitsOneLimb = [&](const WideInteger& value) {
    return std::all_of(value.limbs.begin() + 1, value.limbs.end(), isZero);
  };
  if (x.bitWidth <= 64) return {{builder_.createBinaryOp(op, left.getLowLimb(), right.getLowLimb())}, x.bitWidth};
  if (fitsOneLimb(left) && fitsOneLimb(right))
    return extendOrTruncate({{builder_.createBinaryOp(unsignedOp, left.getLowLimb(), right.getLowLimb())}, 64},
                            x.bitWidth, false);
  if (op == Op::URem && fitsOneLimb(right) && builder_.getFunction().isConst(right.getLowLimb()) &&
      std::has_single_bit(builder_[right.getLowLimb()].imm))
    return createBinaryOp(Op::And, x, getConstant(x.bitWidth, int64_t(builder_[right.getLowLimb()].imm - 1)));
  const auto packTuple = [&](const WideInteger& value) {
    Values dwords;
    appendDwords(value, dwords);
    return builder_.createConcat(dwords);
  };
  const Value dividend = packTuple(x);
  Values dwords;
  builder_.appendDwords(builder_.createInst(op, builder_.getType(dividend), {dividend, packTuple(y)}, x.bitWidth),
                        dwords);
  return createFromDwords(dwords, x.bitWidth);
}

}  // namespace riptide::lower
