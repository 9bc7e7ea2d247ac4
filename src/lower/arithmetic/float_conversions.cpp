// Expands conversions between floating-point formats, and to and from integers of any width, without double
// rounding.
#include <cmath>

#include "lower/arithmetic/float_expander.h"

namespace riptide::lower {

using namespace ir;

static bool isKnownToFit(Builder& builder, const WideInteger& x, unsigned bitWidth, bool isSigned) {
  if (x.bitWidth <= bitWidth || x.bitWidth > 64) return x.bitWidth <= bitWidth;
  const Value extended = IntegerExpander(builder).extendInReg(x, isSigned).getLowLimb();
  return isSigned ? builder.fitsSigned(extended, bitWidth) : builder.fitsUnsigned(extended, bitWidth);
}

/// Sets the least significant bit of an inexact result, so that a second rounding equals a single rounding of `x`.
Value FloatExpander::convertToF32RoundToOdd(Value x) {
  if (type_ != Type::B64) return convertToF32(x);
  const Value nearest = convertToF32(x);
  const Value roundTrip = createAbs(convertFromF32(nearest));
  const Value truncated = builder_.createSelect(createFCmp(kOgt, roundTrip, createAbs(x)),
                                                builder_.createAdd(nearest, ~uint64_t{0}), nearest);
  return builder_.createSelect(createFCmp(kOne, roundTrip, createAbs(x)),
                               builder_.createOr(truncated, builder_.getInt32(1)), nearest);
}

/// Only a result of at most 12 significant bits can be a tie, and for such a result `error` has the correct sign.
Value FloatExpander::createFmaRoundToOdd(Value x, Value y, Value z) {
  const Value nearest = builder_.createFloatOp(Op::Fma, type_, {x, y, z});
  const Value rest = createSub(z, nearest);
  const Value roundingError = createSub(z, createAdd(rest, nearest));
  const Value error = createAdd(createFma(x, y, rest), roundingError);
  const Value truncated =
      builder_.createAdd(nearest, builder_.createAShr(builder_.createBinaryOp(Op::Xor, error, nearest), 31));
  const Value isInexact = createClassTest(error, float_class::kFinite & ~float_class::kZeros);
  return builder_.createSelect(isInexact, builder_.createOr(truncated, builder_.getInt32(1)), nearest);
}

Value FloatExpander::convertFromType(Value x, Type from) {
  if (from == type_) return x;
  if (type_ == Type::B32) return builder_.createInst(from == Type::B16 ? Op::F16ToF32 : Op::F64ToF32, type_, {x});
  const Value intermediate = FloatExpander(builder_, from).convertToF32RoundToOdd(x);
  return builder_.createInst(type_ == Type::B16 ? Op::F32ToF16 : Op::F32ToF64, type_, {intermediate});
}

Value FloatExpander::convertToBfloat(Value x) {
  const Value bits = convertToF32RoundToOdd(x);
  if (builder_.getTarget().hasFeature(Feature::Bf16Conversions))
    return builder_.createTargetInst({isa::Op::v_cvt_pk_bf16_f32}, Type::B32, {bits, bits});
  const Value rounded =
      builder_.createAdd(builder_.createAdd(builder_.createAnd(builder_.createLShr(bits, 16), 1), bits), 0x7fff);
  const Value quiet = builder_.createOr(bits, builder_.getInt32(0x400000));
  return builder_.createLShr(
      builder_.createSelect(getF32Expander().createFCmp(kUnordered, bits, bits), quiet, rounded), 16);
}

Value FloatExpander::convertFromInteger(const WideInteger& x, bool isSigned) {
  // An integer that is inexact in f32 overflows f16, so the double rounding is harmless.
  if (type_ == Type::B16) return convertFromF32(getF32Expander().convertFromInteger(x, isSigned));
  IntegerExpander integerOps(builder_);
  const auto convertDword = [&](Value dword, bool withSign) {
    return createUnaryOp(
        type_ == Type::B64 ? (withSign ? Op::SToF64 : Op::UToF64) : (withSign ? Op::SToF32 : Op::UToF32), dword);
  };
  const Value lowest = integerOps.extendInReg(x, isSigned).getLowLimb();
  if (isKnownToFit(builder_, x, 32, isSigned)) return convertDword(builder_.extractLow(lowest), isSigned);
  if (x.bitWidth <= 64 && type_ == Type::B64) {
    const Value upper = createLdexp(convertDword(builder_.extractHigh(lowest), isSigned), builder_.getInt32(32));
    return createAdd(upper, convertDword(builder_.extractLow(lowest), false));
  }
  // Keep as many leading bits as the format is wide, with a sticky bit for the rest. Those bits stay signed,
  // because a directed rounding of the magnitude would round a negative number in the wrong direction.
  const unsigned keptBitCount = getBitWidth(type_);
  const WideInteger extended = integerOps.extendOrTruncate(x, roundUp(x.bitWidth, 64), isSigned);
  const unsigned droppedBitCount = extended.bitWidth - keptBitCount;
  const auto getUpperBits = [&](unsigned first) {
    return integerOps.extendOrTruncate(integerOps.createShift(Op::LShr, extended, builder_.getInt32(first)),
                                       droppedBitCount, false);
  };
  WideInteger significant = getUpperBits(keptBitCount);  // its leading zero count is the normalising shift
  if (isSigned) significant = integerOps.createBinaryOp(Op::Xor, significant, getUpperBits(keptBitCount - 1));
  const Value leadingZeroCount = integerOps.createCountZeros(significant, true, true);
  const WideInteger normalized = integerOps.createShift(Op::Shl, extended, leadingZeroCount);
  const Value inexact = integerOps.createICmp(kNe, integerOps.extendOrTruncate(normalized, droppedBitCount, false),
                                              integerOps.getConstant(droppedBitCount, 0));
  const Value leading =
      integerOps
          .extendOrTruncate(integerOps.createShift(Op::LShr, normalized, builder_.getInt32(droppedBitCount)),
                            keptBitCount, false)
          .getLowLimb();
  const Value sticky = builder_.createOr(
      leading,
      builder_.createSelect(inexact, builder_.getConstantLike(leading, 1), builder_.getConstantLike(leading, 0)));
  const Value rounded = convertFromInteger({{sticky}, keptBitCount}, isSigned);
  return createLdexp(rounded, builder_.createSub(builder_.getInt32(droppedBitCount), leadingZeroCount));
}

Value FloatExpander::convertFromIntegerRoundToOdd(const WideInteger& x, bool isSigned) {
  constexpr unsigned kSignificandBits = 24;
  if (isKnownToFit(builder_, x, kSignificandBits, isSigned)) return convertFromInteger(x, isSigned);
  IntegerExpander integerOps(builder_);
  const WideInteger nonzero = integerOps.createBinaryOp(Op::Or, isSigned ? integerOps.createAbs(x) : x,
                                                        integerOps.getConstant(x.bitWidth, 1));
  const WideInteger droppedMask = integerOps.createShift(
      Op::LShr, integerOps.getConstant(llvm::APInt::getLowBitsSet(x.bitWidth, x.bitWidth - kSignificandBits)),
      integerOps.createCountZeros(nonzero, true, false));
  // The addition carries into the last kept bit if any dropped bit is set.
  const WideInteger carried =
      integerOps.createBinaryOp(Op::Add, integerOps.createBinaryOp(Op::And, x, droppedMask), droppedMask);
  const WideInteger keptMask =
      integerOps.createBinaryOp(Op::Xor, droppedMask, integerOps.getConstant(x.bitWidth, -1));
  return convertFromInteger(
      integerOps.createBinaryOp(Op::And, integerOps.createBinaryOp(Op::Or, x, carried), keptMask), isSigned);
}

WideInteger FloatExpander::convertToInteger(Value x, unsigned bitWidth, bool isSigned) {
  IntegerExpander integerOps(builder_);
  if (type_ == Type::B16)
    return integerOps.extendOrTruncate(getF32Expander().convertToInteger(convertToF32(x), 32, isSigned), bitWidth,
                                       isSigned);
  const auto convertDword = [&](Value value, bool withSign) {
    const Op op = type_ == Type::B64 ? (withSign ? Op::F64ToS : Op::F64ToU) : (withSign ? Op::F32ToS : Op::F32ToU);
    return builder_.createInst(op, Type::B32, {value});
  };
  if (bitWidth <= 32) return {{convertDword(x, isSigned)}, bitWidth};
  // Convert the magnitude: the low dword of a negative number needs more precision than f32 has.
  if (isSigned && (type_ == Type::B32 || bitWidth > 64)) {
    const WideInteger magnitude = convertToInteger(createAbs(x), bitWidth, false);
    const WideInteger sign = integerOps.extendOrTruncate(
        {{builder_.createAShr(builder_.createExtract(x, getDwordCount(type_) - 1), 31)}, 32}, bitWidth, true);
    return integerOps.createBinaryOp(Op::Sub, integerOps.createBinaryOp(Op::Xor, magnitude, sign), sign);
  }
  Values dwords;
  Value rest = createRoundToIntegral(Op::Trunc, x);
  while (32 * (dwords.size() + 1) < bitWidth) {
    const Value upper = createRoundToIntegral(Op::Floor, createMul(rest, 0x1p-32));
    dwords.push_back(convertDword(createFma(upper, -0x1p32, rest), false));
    rest = upper;
  }
  dwords.push_back(convertDword(rest, isSigned));
  return integerOps.createFromDwords(dwords, bitWidth);
}

WideInteger FloatExpander::convertToIntegerSaturating(Value x, unsigned bitWidth, bool isSigned) {
  if (type_ == Type::B16) return getF32Expander().convertToIntegerSaturating(convertToF32(x), bitWidth, isSigned);
  IntegerExpander integerOps(builder_);
  WideInteger result = convertToInteger(x, bitWidth, isSigned);
  if (bitWidth == 32 && !builder_.getTarget().isVliw()) return result;  // the instruction saturates
  const double limit = std::ldexp(1.0, int(isSigned ? bitWidth - 1 : bitWidth));
  const llvm::APInt maxValue =
      isSigned ? llvm::APInt::getSignedMaxValue(bitWidth) : llvm::APInt::getMaxValue(bitWidth);
  result = integerOps.createSelect(createFCmp(kOge, x, limit), integerOps.getConstant(maxValue), result);
  result = integerOps.createSelect(createFCmp(kOle, x, isSigned ? -limit : 0.0), integerOps.getConstant(~maxValue),
                                   result);
  return integerOps.createSelect(createFCmp(kUnordered, x, x), integerOps.getConstant(bitWidth, 0), result);
}

}  // namespace riptide::lower
