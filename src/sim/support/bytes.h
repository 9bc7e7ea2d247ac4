// Bit-field helpers, bounds-checked little-endian access to byte arrays, and the hash function for seeded values.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>

#include "support/error.h"

namespace riptide::sim {

constexpr uint64_t makeLowMask(unsigned bitCount) {
  return bitCount >= 64 ? ~uint64_t{0} : (uint64_t{1} << bitCount) - 1;
}
constexpr uint32_t extractBits(uint64_t value, unsigned firstBit, unsigned bitCount) {
  return value >> firstBit & makeLowMask(bitCount);
}
constexpr int64_t signExtend(uint64_t value, unsigned bitCount) {
  return int64_t(value << (64 - bitCount)) >> (64 - bitCount);
}
constexpr uint64_t joinHalves(uint32_t low, uint32_t high) { return low | uint64_t{high} << 32; }
constexpr uint64_t roundUp(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

constexpr uint64_t reverseBits(uint64_t value) {
  value = (value & 0x5555555555555555) << 1 | (value >> 1 & 0x5555555555555555);
  value = (value & 0x3333333333333333) << 2 | (value >> 2 & 0x3333333333333333);
  return __builtin_bswap64((value & 0x0f0f0f0f0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f0f0f0f0f));
}

/// Returns a hash of `seed` and `value` in which every input bit affects every output bit.
constexpr uint64_t hashCombine(uint64_t seed, uint64_t value) {
  uint64_t bits = (seed + 0x9e3779b97f4a7c15) * 0xd1342543de82ef95 + value;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/// Copies `size` bytes like memcpy, inlining the copy for sizes of 4, 8 and 16 bytes.
inline void copyBytes(void* destination, const void* source, size_t size) {
  if (size == 4)
    std::memcpy(destination, source, 4);
  else if (size == 8)
    std::memcpy(destination, source, 8);
  else if (size == 16)
    std::memcpy(destination, source, 16);
  else
    std::memcpy(destination, source, size);
}

template <typename Byte>
std::span<Byte> sliceBytes(std::span<Byte> bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    throw Error("the code object is truncated or corrupt: " + std::to_string(size) + " bytes at offset " +
                std::to_string(offset) + " exceed the size of " + std::to_string(bytes.size()) + " bytes");
  return bytes.subspan(offset, size);
}

template <typename T>
T readValueAt(std::span<const uint8_t> bytes, uint64_t offset) {
  T value;
  std::memcpy(&value, sliceBytes(bytes, offset, sizeof value).data(), sizeof value);
  return value;
}

/// Writes the low `size` bytes of `value`, at most 8, at `offset`.
inline void writeValueAt(std::span<uint8_t> bytes, uint64_t offset, uint64_t value, unsigned size) {
  std::memcpy(sliceBytes(bytes, offset, size).data(), &value, size < sizeof value ? size : sizeof value);
}

}  // namespace riptide::sim
