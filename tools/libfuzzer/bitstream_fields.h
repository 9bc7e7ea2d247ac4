// Finds the bits of an LLVM bitstream that can change without moving any other bit.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace riptide {

/// A fixed-width operand, or one chunk of a variable-width operand without its continuation bit.
struct BitField {
  size_t firstBit = 0;
  unsigned bitCount = 0;
};

/// Returns the fields of each record that has any, up to the first error in `bytes`. Omits lengths, abbreviations,
/// blobs, and the tables that are the same in every module.
std::vector<std::vector<BitField>> findRecordFields(std::span<const uint8_t> bytes);

uint64_t readField(std::span<const uint8_t> bytes, BitField field);
/// Truncates `value` to the width of `field`.
void writeField(std::span<uint8_t> bytes, BitField field, uint64_t value);

}  // namespace riptide
