// Converts between f32 and the floating-point formats of 4 to 8 bits. No result depends on the MODE register.
#include "lower/arithmetic/narrow_floats.h"

#include <algorithm>
#include <cmath>

namespace riptide::lower {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;
using enum NarrowFloatFormat::Specials;

constexpr unsigned kF32MantissaBitCount = 23;
constexpr unsigned kF32Bias = 127;
constexpr uint32_t kF32Infinity = 0x7f800000, kF32QuietNan = 0x7fc00000;

constexpr NarrowFloatFormat kFormats[] = {{"Float8E5M2", 5, 2, 15, Ieee},
                                          {"Float8E5M2FNUZ", 5, 2, 16, NanAtMinusZero},
                                          {"Float8E4M3", 4, 3, 7, Ieee},
                                          {"Float8E4M3FN", 4, 3, 7, NanAtMaximum},
                                          {"Float8E4M3FNUZ", 4, 3, 8, NanAtMinusZero},
                                          {"Float8E4M3B11FNUZ", 4, 3, 11, NanAtMinusZero},
                                          {"Float8E3M4", 3, 4, 3, Ieee},
                                          {"Float6E3M2FN", 3, 2, 3, None},
                                          {"Float6E2M3FN", 2, 3, 1, None},
                                          {"Float4E2M1FN", 2, 1, 1, None}};

uint32_t getSignBit(const NarrowFloatFormat& format) { return 1U << (format.getBitWidth() - 1); }

uint32_t getLargestFinite(const NarrowFloatFormat& format) {
  const uint32_t allOnes = getSignBit(format) - 1;
  if (format.specials == Ieee) return allOnes - (1U << format.mantissaBitCount);
  return format.specials == NanAtMaximum ? allOnes - 1 : allOnes;
}

/// Returns `significand` shifted right by `shift`, which is at least 1, and rounded.
Value shiftAndRound(ir::Builder& builder, Value significand, Value shift, Value isNegative,
                    llvm::RoundingMode mode) {
  const Value zero = builder.getInt32(0);
  const Value droppedBitMask = builder.createAdd(builder.createBinaryOp(Op::Shl, builder.getInt32(1), shift), ~0U);
  const Value belowHalf = builder.createLShr(droppedBitMask, 1);
  Value increment = zero;
  switch (mode) {
    case llvm::RoundingMode::NearestTiesToEven:
      increment =
          builder.createAdd(belowHalf, builder.createAnd(builder.createBinaryOp(Op::LShr, significand, shift), 1));
      break;
    case llvm::RoundingMode::NearestTiesToAway: increment = builder.createAdd(belowHalf, 1); break;
    case llvm::RoundingMode::TowardPositive:
      increment = builder.createSelect(isNegative, zero, droppedBitMask);
      break;
    case llvm::RoundingMode::TowardNegative:
      increment = builder.createSelect(isNegative, droppedBitMask, zero);
      break;
    default: break;
  }
  return builder.createBinaryOp(Op::LShr, builder.createAdd(significand, increment), shift);
}

/// Returns the encoding of the f32 `magnitude` after rounding, as if the format had more exponent bits.
Value roundMagnitude(ir::Builder& builder, const NarrowFloatFormat& format, Value magnitude, Value isNegative,
                     llvm::RoundingMode mode) {
  // This shift leaves every significand below one half, so a larger one would round the same way.
  constexpr unsigned kMaxShift = kF32MantissaBitCount + 2;
  const Value one = builder.getInt32(1);
  const Value exponent = builder.createBinaryOp(Op::UMax, builder.createLShr(magnitude, kF32MantissaBitCount), one);
  const Value significand =
      builder.createSub(magnitude, builder.createShl(builder.createSub(exponent, one), kF32MantissaBitCount));
  const Value minNormalExponent = builder.getInt32(kF32Bias + 1 - format.bias);
  const Value resultExponent = builder.createBinaryOp(Op::UMax, exponent, minNormalExponent);
  const Value shift = builder.createBinaryOp(Op::UMin,
                                             builder.createAdd(builder.createSub(resultExponent, exponent),
                                                               kF32MantissaBitCount - format.mantissaBitCount),
                                             builder.getInt32(kMaxShift));
  // The implicit bit, and any carry from rounding, increment the exponent field.
  return builder.createAdd(
      builder.createShl(builder.createSub(resultExponent, minNormalExponent), format.mantissaBitCount),
      shiftAndRound(builder, significand, shift, isNegative, mode));
}

}  // namespace

const NarrowFloatFormat* findNarrowFloatFormat(std::string_view name) {
  const NarrowFloatFormat* format = std::ranges::find(kFormats, name, &NarrowFloatFormat::name);
  return format != std::end(kFormats) ? format : nullptr;
}

Value expandNarrowFloatToF32(ir::Builder& builder, const NarrowFloatFormat& format, Value bits) {
  const uint32_t signBit = getSignBit(format);
  const Value magnitude = builder.createAnd(bits, signBit - 1);
  const Value aligned = builder.createShl(magnitude, kF32MantissaBitCount - format.mantissaBitCount);
  const Value normal = builder.createAdd(aligned, (kF32Bias - format.bias) << kF32MantissaBitCount);
  const Value denormalUnit = builder.getFloat32(std::ldexp(1.0F, 1 - format.bias - format.mantissaBitCount));
  const Value denormal = builder.createFloatOp(
      Op::FMul, Type::B32, {builder.createFloatOp(Op::UToF32, Type::B32, {magnitude}), denormalUnit});
  Value result = builder.createSelect(builder.createICmp(ir::kUlt, magnitude, 1U << format.mantissaBitCount),
                                      denormal, normal);
  if (format.specials != None) {
    const Value isSpecial = format.specials == NanAtMinusZero
                                ? builder.createICmp(ir::kEq, builder.createAnd(bits, 2 * signBit - 1), signBit)
                                : builder.createICmp(ir::kUgt, magnitude, getLargestFinite(format));
    const Value special = format.specials == Ieee ? builder.createOr(aligned, builder.getInt32(kF32Infinity))
                                                  : builder.getInt32(kF32QuietNan);
    result = builder.createSelect(isSpecial, special, result);
  }
  return builder.createOr(result, builder.createShl(builder.createAnd(bits, signBit), 32 - format.getBitWidth()));
}

Value expandF32ToNarrowFloat(ir::Builder& builder, const NarrowFloatFormat& format, Value x,
                             llvm::RoundingMode mode, Value saturates) {
  const uint32_t signBit = getSignBit(format);
  const uint32_t largestFinite = getLargestFinite(format);
  const Value magnitude = builder.createAnd(x, INT32_MAX);
  const Value isNan = builder.createICmp(ir::kUgt, magnitude, kF32Infinity);
  Value limit = builder.getInt32(largestFinite);
  if (format.specials == Ieee) limit = builder.createSelect(saturates, limit, builder.getInt32(largestFinite + 1));
  const Value clamped = builder.createBinaryOp(
      Op::UMin, roundMagnitude(builder, format, magnitude, builder.createICmp(ir::kSlt, x, 0), mode), limit);
  const Value sign = builder.createAnd(builder.createLShr(x, 32 - format.getBitWidth()), signBit);
  const Value result = builder.createOr(clamped, sign);
  switch (format.specials) {
    case None: return result;
    case NanAtMinusZero:
      return builder.createSelect(isNan, builder.getInt32(signBit),
                                  builder.createSelect(builder.createICmp(ir::kEq, clamped, 0), clamped, result));
    default: return builder.createSelect(isNan, builder.createOr(sign, builder.getInt32(signBit - 1)), result);
  }
}

}  // namespace riptide::lower
