// Converts between double and the narrow floating-point formats.
#include "sim/support/floats.h"

#include <algorithm>
#include <cfenv>

#include "sim/support/bytes.h"

namespace riptide::sim {
namespace {

using Specials = FloatFormat::Specials;

double makePowerOfTwo(int exponent) { return std::bit_cast<double>(uint64_t(exponent + 1023) << 52); }
uint32_t getSignMask(FloatFormat format) { return 1u << (format.exponentBits + format.mantissaBits); }

/// Returns the smallest encoding of `format` that is not a finite number.
uint32_t getFirstNonFiniteEncoding(FloatFormat format) {
  switch (format.specials) {
    case Specials::Ieee: return makeLowMask(format.exponentBits) << format.mantissaBits;
    case Specials::NanOnly: return getSignMask(format) - 1;
    default: return getSignMask(format);
  }
}

/// Encodes `value` in `format`. `round` rounds a signed number of ULPs to an integer.
template <typename Round>
uint32_t encodeFloat(double value, FloatFormat format, Round round) {
  const uint64_t bits = std::bit_cast<uint64_t>(value);
  const uint32_t sign = std::signbit(value) ? getSignMask(format) : 0;
  const uint32_t firstNonFinite = getFirstNonFiniteEncoding(format);
  if (format.specials == Specials::None && !(std::fabs(value) < getMaxFinite(format)))
    return sign | (firstNonFinite - 1);
  if (std::isnan(value) && format.specials == Specials::Ieee)
    return sign | firstNonFinite |
           extractBits(bits | kQuietBit<double>, 52 - format.mantissaBits, format.mantissaBits);
  if (!std::isfinite(value)) return sign | firstNonFinite;

  const int minExponent = 1 - format.bias;
  const int exponent = std::max(int(extractBits(bits, 52, 11)) - 1023, minExponent);
  const auto ulpCount = uint32_t(std::fabs(round(value * makePowerOfTwo(format.mantissaBits - exponent))));
  const uint32_t magnitude = (uint32_t(exponent - minExponent) << format.mantissaBits) + ulpCount;
  if (magnitude == 0 && format.specials == Specials::UnsignedZero) return 0;
  if (magnitude < firstNonFinite) return sign | magnitude;
  const bool roundsAway = round(std::copysign(0.75, value)) != 0;
  return sign | (roundsAway ? firstNonFinite : firstNonFinite - 1);
}

}  // namespace

double widenFloatSlowPath(uint32_t bits, FloatFormat format) {
  const uint32_t magnitude = bits & (getSignMask(format) - 1);
  const uint64_t sign = bits & getSignMask(format) ? uint64_t{1} << 63 : 0;
  const uint64_t mantissa = bits & makeLowMask(format.mantissaBits);
  if (magnitude >= getFirstNonFiniteEncoding(format) ||
      (format.specials == Specials::UnsignedZero && sign && !magnitude)) {
    const uint64_t payload =
        format.specials == Specials::Ieee ? mantissa << (52 - format.mantissaBits) : kQuietBit<double>;
    return std::bit_cast<double>(sign | uint64_t{0x7ff} << 52 | payload);
  }
  const int exponent = int(magnitude >> format.mantissaBits);
  const auto ulpCount = double(int(mantissa | (exponent ? 1u << format.mantissaBits : 0)));
  const double value = ulpCount * makePowerOfTwo(std::max(exponent, 1) - format.bias - format.mantissaBits);
  return std::bit_cast<double>(std::bit_cast<uint64_t>(value) | sign);
}

uint32_t narrowFloat(double value, FloatFormat format) {
  // Adding 2^52 rounds off the fraction bits in the current rounding mode.
  return encodeFloat(value, format, [](double ulpCount) {
    const double roundingBias = std::copysign(0x1p52, ulpCount);
    return ulpCount + roundingBias - roundingBias;
  });
}

uint32_t narrowFloatTowardZero(double value, FloatFormat format) {
  return encodeFloat(value, format, [](double ulpCount) { return double(int(ulpCount)); });
}

double getMaxFinite(FloatFormat format) { return widenFloat(getFirstNonFiniteEncoding(format) - 1, format); }

double clampToFinite(double value, FloatFormat format) {
  return std::clamp(value, -getMaxFinite(format), getMaxFinite(format));
}

double roundWithRandomBits(double value, FloatFormat format, uint32_t random) {
  if (!std::isfinite(value) || value == 0) return value;
  const double ulp = makePowerOfTwo(std::max(std::ilogb(value), 1 - format.bias) - format.mantissaBits);
  return std::copysign(std::floor(std::fabs(value) / ulp + random * 0x1p-32) * ulp, value);
}

void RoundingScope::setHostMode(unsigned mode) {
  constexpr int kHostModes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  std::fesetround(kHostModes[mode]);
}

}  // namespace riptide::sim
