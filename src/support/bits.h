// Bit-manipulation and rounding helpers.
#pragma once

#include <bit>
#include <cstdint>

namespace riptide {

constexpr uint64_t makeLowMask(unsigned bitCount) {
  return bitCount >= 64 ? ~uint64_t{0} : (uint64_t{1} << bitCount) - 1;
}
constexpr int64_t signExtend(uint64_t value, unsigned bitCount) {
  return int64_t(value << (64 - bitCount)) >> (64 - bitCount);
}
constexpr bool isLowMask(uint64_t value) { return value != 0 && (value & (value + 1)) == 0; }
constexpr unsigned divideCeil(uint64_t value, unsigned divisor) {
  return unsigned((value + divisor - 1) / divisor);
}

template <typename T>
constexpr T roundUp(T value, unsigned multiple) {
  return T((value + multiple - 1) / multiple * multiple);
}

}  // namespace riptide
