// Converts between values and inline constants or literals, for each operand type.
#include "isa/constants.h"

#include <bit>

namespace riptide::isa {
namespace {

struct FloatConstant {
  uint16_t f16;
  uint16_t bf16;
  uint32_t f32;
  uint64_t f64;
};

/// 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1/(2 pi), indexed by OperandCode::getInlineFloatIndex.
constexpr FloatConstant kFloatConstants[] = {
    {0x3800, 0x3f00, 0x3f000000, 0x3fe0000000000000}, {0xb800, 0xbf00, 0xbf000000, 0xbfe0000000000000},
    {0x3c00, 0x3f80, 0x3f800000, 0x3ff0000000000000}, {0xbc00, 0xbf80, 0xbf800000, 0xbff0000000000000},
    {0x4000, 0x4000, 0x40000000, 0x4000000000000000}, {0xc000, 0xc000, 0xc0000000, 0xc000000000000000},
    {0x4400, 0x4080, 0x40800000, 0x4010000000000000}, {0xc400, 0xc080, 0xc0800000, 0xc010000000000000},
    {0x3118, 0x3e22, 0x3e22f983, 0x3fc45f306dc9c882},
};

constexpr unsigned getConstantBitWidth(OperandType type) {
  if (type == OperandType::B64 || type == OperandType::F64 || type == OperandType::Mask) return 64;
  return is16Bit(type) ? 16 : 32;
}

/// Returns the bits of `constant` in `type`. A 16-bit integer operand reads the low half of the f32 pattern.
constexpr uint64_t getFloatBits(const FloatConstant& constant, OperandType type) {
  switch (type) {
    case OperandType::F16:
    case OperandType::PkF16: return constant.f16;
    case OperandType::Bf16:
    case OperandType::PkBf16: return constant.bf16;
    case OperandType::B16: return uint16_t(constant.f32);
    default: return getConstantBitWidth(type) == 64 ? constant.f64 : constant.f32;
  }
}

/// Bit patterns of one floating-point type. Every inline constant except 1/(2 pi) is 0.5 (`half`) with 0 to 3 added
/// to the exponent, and either sign.
struct FloatFormat {
  uint64_t half, sign, exponentUnit, inverseOf2Pi;
};

constexpr auto kFormats = [] {
  std::array<FloatFormat, unsigned(OperandType::Count)> formats{};
  for (unsigned type = 0; type < formats.size(); ++type) {
    const auto getBits = [&](unsigned index) { return getFloatBits(kFloatConstants[index], OperandType(type)); };
    formats[type] = {getBits(0), getBits(1) - getBits(0), getBits(2) - getBits(0), getBits(8)};
  }
  return formats;
}();

}  // namespace

std::optional<OperandCode> findInlineConstant(uint64_t bits, OperandType type, const Target& target) {
  if (type == OperandType::K16 || type == OperandType::K32) return std::nullopt;
  const unsigned unusedBitCount = 64 - getConstantBitWidth(type);
  const int64_t integer = int64_t(bits << unusedBitCount) >> unusedBitCount;
  if (integer >= kMinInlineInteger && integer <= kMaxInlineInteger)
    return OperandCode::makeInlineInteger(int(integer));
  if (type == OperandType::B16) return std::nullopt;
  const uint64_t pattern = bits << unusedBitCount >> unusedBitCount;
  const auto [half, sign, exponentUnit, inverseOf2Pi] = kFormats[unsigned(type)];
  if (pattern == inverseOf2Pi && target.hasFeature(Feature::InlineInv2Pi)) return code::kInv2Pi;
  const uint64_t exponentDelta = (pattern & ~sign) - half;
  if ((exponentDelta & ~(3 * exponentUnit)) != 0) return std::nullopt;
  const auto positiveIndex = unsigned(2 * (exponentDelta >> std::countr_zero(exponentUnit)));
  return OperandCode::makeInlineFloat((pattern & sign) != 0 ? positiveIndex + 1 : positiveIndex);
}

uint64_t getInlineConstantValue(OperandCode operandCode, OperandType type) {
  if (operandCode.isInlineFloat()) return getFloatBits(kFloatConstants[operandCode.getInlineFloatIndex()], type);

  const unsigned unusedBitCount = 64 - getConstantBitWidth(type);
  return uint64_t(int64_t{operandCode.getInlineInteger()}) << unusedBitCount >> unusedBitCount;
}

std::optional<uint32_t> encodeLiteral(uint64_t bits, OperandType type) {
  if (type == OperandType::F64) return uint32_t(bits) == 0 ? std::optional(uint32_t(bits >> 32)) : std::nullopt;
  if (getConstantBitWidth(type) == 64 && bits > INT32_MAX) return std::nullopt;
  return is16Bit(type) || type == OperandType::K16 ? uint16_t(bits) : uint32_t(bits);
}

}  // namespace riptide::isa
