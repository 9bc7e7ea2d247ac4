// Validates the narrow floating-point formats against APFloat.
#include "sim/support/floats.h"

#include <gtest/gtest.h>
#include <llvm/ADT/APFloat.h>

#include "sim/support/bytes.h"

namespace riptide::sim {
namespace {

using llvm::APFloat;
using llvm::RoundingMode;

const std::pair<FloatFormat, const llvm::fltSemantics&> kFormats[] = {
    {kF16, APFloat::IEEEhalf()},
    {kBf16, APFloat::BFloat()},
    {getFp8Format(true), APFloat::Float8E4M3FN()},
    {getBf8Format(true), APFloat::Float8E5M2()},
    {getFp8Format(false), APFloat::Float8E4M3FNUZ()},
    {getBf8Format(false), APFloat::Float8E5M2FNUZ()},
};

uint64_t computeReferenceBits(double value, const llvm::fltSemantics& semantics, RoundingMode mode) {
  APFloat number(value);
  bool inexact = false;
  number.convert(semantics, mode, &inexact);
  return number.bitcastToAPInt().getZExtValue();
}

TEST(SmallFloats, WidensEveryEncodingExactly) {
  for (const auto& [format, semantics] : kFormats) {
    const unsigned bitWidth = APFloat::getSizeInBits(semantics);
    for (uint32_t encoding = 0; encoding < 1u << bitWidth; ++encoding) {
      const APFloat reference(semantics, llvm::APInt(bitWidth, encoding));
      if (reference.isNaN())
        ASSERT_TRUE(std::isnan(widenFloat(encoding, format))) << encoding;
      else
        ASSERT_EQ(std::bit_cast<uint64_t>(widenFloat(encoding, format)),
                  std::bit_cast<uint64_t>(reference.convertToDouble()))
            << encoding;
    }
  }
}

TEST(SmallFloats, NarrowingMatchesApFloatInEveryRoundingMode) {
  constexpr RoundingMode kModes[] = {RoundingMode::NearestTiesToEven, RoundingMode::TowardPositive,
                                     RoundingMode::TowardNegative, RoundingMode::TowardZero};
  for (const auto& [format, semantics] : kFormats) {
    for (uint64_t i = 0; i < 20000; ++i) {
      // A short mantissa makes rounding ties frequent.
      const uint64_t random = hashCombine(1, i);
      const int exponentRange = format.bias + format.mantissaBits + 4;
      const double value =
          std::ldexp(double(signExtend(random, format.mantissaBits + 4)),
                     int(extractBits(random, 32, 16) % (2 * exponentRange)) - exponentRange - format.mantissaBits);
      const unsigned mode = format.specials == FloatFormat::Specials::Ieee ? i % 4 : 0;
      const uint64_t expected = computeReferenceBits(value, semantics, kModes[mode]);
      const RoundingScope scope(mode);
      ASSERT_EQ(narrowFloat(value, format), expected) << value << " in mode " << mode;
      if (mode == 3) {
        ASSERT_EQ(narrowFloatTowardZero(value, format), expected) << value;
      }
    }
  }
}

}  // namespace
}  // namespace riptide::sim
