// Compares elements within a tolerance. Any NaN matches any NaN, and -0 matches 0.
#include "sim/runtime/expectation.h"

#include <algorithm>
#include <charconv>

#include "sim/support/bytes.h"
#include "sim/support/floats.h"

namespace riptide::sim {
namespace {

using enum ElementType::Kind;

constexpr ElementType kElementTypes[] = {
    {"u8", Unsigned, 1}, {"u16", Unsigned, 2}, {"u32", Unsigned, 4}, {"u64", Unsigned, 8},
    {"i8", Signed, 1},   {"i16", Signed, 2},   {"i32", Signed, 4},   {"i64", Signed, 8},
    {"f16", Float, 2},   {"f32", Float, 4},    {"f64", Float, 8},
};

uint64_t readElementBits(ElementType type, std::span<const uint8_t> buffer, size_t index) {
  uint64_t bits = 0;
  std::memcpy(&bits, &buffer[index * type.byteCount], type.byteCount);
  return type.kind == Signed ? signExtend(bits, 8 * type.byteCount) : bits;
}

double decodeFloat(ElementType type, uint64_t bits) {
  return type.byteCount == 2   ? widenFloat(bits, kF16)
         : type.byteCount == 4 ? std::bit_cast<float>(uint32_t(bits))
                               : std::bit_cast<double>(bits);
}

double computeUlp(ElementType type, double value) {
  const auto [fractionBits, minExponent] = type.byteCount == 2   ? std::pair(10, -14)
                                           : type.byteCount == 4 ? std::pair(23, -126)
                                                                 : std::pair(52, -1022);
  return std::ldexp(1, (value == 0 ? minExponent : std::max(std::ilogb(value), minExponent)) - fractionBits);
}

bool isWithinTolerance(const Expectation& expectation, uint64_t actualBits, uint64_t expectedBits) {
  const ElementType type = expectation.type;
  if (type.kind != Float) {
    const bool isLess =
        type.kind == Signed ? int64_t(actualBits) < int64_t(expectedBits) : actualBits < expectedBits;
    return double(isLess ? expectedBits - actualBits : actualBits - expectedBits) <= expectation.absoluteTolerance;
  }
  const double actual = decodeFloat(type, actualBits), expected = decodeFloat(type, expectedBits);
  if (!std::isfinite(actual) || !std::isfinite(expected))
    return actual == expected || (std::isnan(actual) && std::isnan(expected));
  return std::fabs(actual - expected) <=
         std::max(expectation.absoluteTolerance, expectation.ulpTolerance * computeUlp(type, expected));
}

}  // namespace

std::optional<ElementType> findElementType(std::string_view name) {
  const auto found = std::ranges::find(kElementTypes, name, &ElementType::name);
  return found == std::end(kElementTypes) ? std::nullopt : std::optional(*found);
}

std::optional<std::string> findMismatch(const Expectation& expectation, std::span<const uint8_t> buffer) {
  const ElementType type = expectation.type;
  for (size_t i = 0; i < expectation.bytes.size() / type.byteCount; ++i) {
    if (expectation.skipsVec3Padding && i % 4 == 3) continue;
    if (!isWithinTolerance(expectation, readElementBits(type, buffer, i),
                           readElementBits(type, expectation.bytes, i)))
      return "element " + std::to_string(i) + " is " + formatElement(type, buffer, i) + ", not " +
             formatElement(type, expectation.bytes, i);
  }
  return std::nullopt;
}

std::string formatElement(ElementType type, std::span<const uint8_t> buffer, size_t index) {
  const uint64_t bits = readElementBits(type, buffer, index);
  if (type.kind != Float) return type.kind == Signed ? std::to_string(int64_t(bits)) : std::to_string(bits);
  char text[32];
  const double value = decodeFloat(type, bits);
  return {text, (type.byteCount == 8 ? std::to_chars(text, std::end(text), value)
                                     : std::to_chars(text, std::end(text), float(value)))
                    .ptr};
}

}  // namespace riptide::sim
