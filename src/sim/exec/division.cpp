// Implements the division helper instructions according to the manuals' pseudocode, except for the scaling
// direction. The manuals always scale up, but the division sequence is correct only if a very large denominator,
// and finally a denormal quotient, is scaled down.
#include "sim/exec/division.h"

#include <llvm/ADT/APFloat.h>

namespace riptide::sim {
namespace {

/// The first 1201 bits of the fraction of 2/pi.
constexpr uint64_t kTwoOverPi[] = {0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
                                   0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
                                   0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
                                   0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
                                   0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};

template <typename T>
constexpr int kScaleExponent = sizeof(T) == 4 ? 64 : 128;

template <typename T>
int getBiasedExponent(T value) {
  constexpr unsigned kMantissaBits = std::numeric_limits<T>::digits - 1;
  return extractBits(std::bit_cast<BitsOf<T>>(value), kMantissaBits, 8 * sizeof(T) - 1 - kMantissaBits);
}

template <typename T>
ResultWithFlag<T> scaleOperand(T value, T denominator, T numerator) {
  constexpr int kMaxExponentDifference = sizeof(T) == 4 ? 96 : 768;
  constexpr int kMinNumeratorExponent = sizeof(T) == 4 ? 23 : 53;
  const auto isDenormal = [](T x) { return std::fabs(x) < std::numeric_limits<T>::min(); };
  const auto scaleIf = [&](bool condition, int direction) {
    return condition ? std::ldexp(value, direction * kScaleExponent<T>) : value;
  };

  if (numerator == 0 || denominator == 0) return {std::numeric_limits<T>::quiet_NaN(), false};
  if (getBiasedExponent(numerator) - getBiasedExponent(denominator) >= kMaxExponentDifference)
    return {scaleIf(value == denominator, 1), true};
  if (isDenormal(denominator)) return {scaleIf(true, 1), false};
  const bool isQuotientDenormal = isDenormal(numerator / denominator);
  if (isDenormal(1 / denominator))
    return {scaleIf(!isQuotientDenormal || value == denominator, -1), isQuotientDenormal};
  if (isQuotientDenormal) return {scaleIf(value == numerator, 1), true};
  return {scaleIf(getBiasedExponent(numerator) <= kMinNumeratorExponent, 1), false};
}

llvm::APFloat convertFloat(llvm::APFloat value, const llvm::fltSemantics& semantics) {
  bool inexact = false;
  value.convert(semantics, llvm::RoundingMode::NearestTiesToEven, &inexact);
  return value;
}

template <typename T>
T computeUnscaledFmaImpl(T a, T b, T c, bool isScaled) {
  if (!isScaled) return std::fma(a, b, c);
  const auto convertToQuad = [](T value) { return convertFloat(llvm::APFloat(value), llvm::APFloat::IEEEquad()); };
  llvm::APFloat sum = convertToQuad(a);
  sum.fusedMultiplyAdd(convertToQuad(b), convertToQuad(c), llvm::RoundingMode::NearestTiesToEven);
  sum = scalbn(sum, std::fabs(c) >= 2 ? kScaleExponent<T> : -kScaleExponent<T>,
               llvm::RoundingMode::NearestTiesToEven);
  return T(convertFloat(sum, llvm::APFloat(a).getSemantics()).convertToDouble());
}

}  // namespace

ResultWithFlag<float> scaleForDivision(float value, float denominator, float numerator) {
  return scaleOperand(value, denominator, numerator);
}
ResultWithFlag<double> scaleForDivision(double value, double denominator, double numerator) {
  return scaleOperand(value, denominator, numerator);
}

float computeUnscaledFma(float a, float b, float c, bool isScaled) {
  return computeUnscaledFmaImpl(a, b, c, isScaled);
}
double computeUnscaledFma(double a, double b, double c, bool isScaled) {
  return computeUnscaledFmaImpl(a, b, c, isScaled);
}

double fixUpQuotient(double quotient, double denominator, double numerator) {
  const auto isSpecial = [](double value) { return value == 0 || !std::isfinite(value); };
  const double hostQuotient = numerator / denominator;
  if (isSpecial(numerator) || isSpecial(denominator)) return hostQuotient;
  // The Newton-Raphson iteration yields an infinity or a NaN only if the quotient overflows or underflows severely.
  if (!std::isfinite(quotient)) return std::copysign(std::fabs(hostQuotient) < 1 ? 0 : INFINITY, hostQuotient);
  return std::copysign(quotient, hostQuotient);
}

double getTwoOverPiSegment(double angle, unsigned segment) {
  const int exponent = getBiasedExponent(angle);
  const int shift = int(segment % 32) * 53 + std::max(exponent - 1077, 0);
  uint64_t bits = 0;
  for (size_t bitIndex = shift; bitIndex < size_t(shift) + 53; ++bitIndex)
    bits =
        bits << 1 |
        (bitIndex / 64 < std::size(kTwoOverPi) ? extractBits(kTwoOverPi[bitIndex / 64], 63 - bitIndex % 64, 1) : 0);
  return std::ldexp(double(bits), -53 - shift + (exponent >= 1968 ? 128 : 0));
}

}  // namespace riptide::sim
