// Checks that the division sequence that compilers emit from the helper instructions yields the IEEE 754 quotient.
#include "sim/exec/division.h"

#include <gtest/gtest.h>

#include <numbers>

namespace riptide::sim {
namespace {

template <typename T>
T runDivisionSequence(T numerator, T denominator) {
  const T scaledDenominator = scaleForDivision(denominator, denominator, numerator).value;
  const auto [scaledNumerator, isScaled] = scaleForDivision(numerator, denominator, numerator);
  T reciprocal = 1 / scaledDenominator;
  reciprocal = std::fma(std::fma(-scaledDenominator, reciprocal, T{1}), reciprocal, reciprocal);
  T quotient = scaledNumerator * reciprocal;
  quotient = std::fma(std::fma(-scaledDenominator, quotient, scaledNumerator), reciprocal, quotient);
  return T(fixUpQuotient(
      computeUnscaledFma(std::fma(-scaledDenominator, quotient, scaledNumerator), reciprocal, quotient, isScaled),
      denominator, numerator));
}

template <typename T>
void expectIeeeQuotients() {
  for (uint64_t i = 0; i < 100000; ++i) {
    const T numerator = std::bit_cast<T>(BitsOf<T>(hashCombine(1, i)) >> (i % 7 == 0 ? 11 : 0));
    const T denominator = std::bit_cast<T>(BitsOf<T>(hashCombine(2, i)) >> (i % 5 == 0 ? 11 : 0));
    const T expected = numerator / denominator;
    if (std::isnan(expected))
      ASSERT_TRUE(std::isnan(runDivisionSequence(numerator, denominator)));
    else
      ASSERT_EQ(runDivisionSequence(numerator, denominator), expected) << numerator << " / " << denominator;
  }
}

TEST(Division, MatchesIeeeQuotientForF32) { expectIeeeQuotients<float>(); }
TEST(Division, MatchesIeeeQuotientForF64) { expectIeeeQuotients<double>(); }

TEST(TrigPreop, SegmentsSumToTwoOverPi) {
  EXPECT_EQ(getTwoOverPiSegment(1, 0) + getTwoOverPiSegment(1, 1), 2 * std::numbers::inv_pi);
  // For a large angle, the skipped leading bits contribute only whole revolutions.
  const double angle = 0x1p900;
  const double quarterTurns = std::fmod(getTwoOverPiSegment(angle, 0) * angle, 4) +
                              getTwoOverPiSegment(angle, 1) * angle + getTwoOverPiSegment(angle, 2) * angle;
  EXPECT_NEAR(std::sin(quarterTurns * std::numbers::pi / 2), std::sin(angle), 1e-12);
}

}  // namespace
}  // namespace riptide::sim
