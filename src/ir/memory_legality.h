// Queries which memory accesses and atomic operations a target supports in one instruction.
#pragma once

#include "ir/memory.h"
#include "target/target.h"

namespace riptide::ir {

/// Returns the maximum size in bytes of one load or store with alignment `align`. If the result is below 4, larger
/// accesses must be split into pieces of that size.
unsigned getMaxAccessBytes(const Target& target, AddressSpace space, unsigned align);

/// Returns whether `target` has a single instruction for the atomic operation `access`.
bool hasNativeAtomic(const Target& target, const MemoryOperand& access, bool returnsValue);

/// Returns the size of one element of `format`, or 0 for FloatFormat::None.
constexpr unsigned getElementBytes(FloatFormat format) {
  constexpr uint8_t kByteCounts[] = {0, 2, 2, 4, 8};
  return kByteCounts[unsigned(format)];
}

/// Returns whether the instruction for the flat AtomicRmw `access` may not support scratch memory, so that the
/// address must be compared with the private aperture at run time.
bool mayNeedScratchCheck(const Target& target, const MemoryOperand& access);

/// Returns whether `access` has the swizzle bit set. A swizzled buffer interleaves the lanes' elements, so adjacent
/// offsets need not be adjacent in memory.
inline bool maySwizzle(const Target& target, const MemoryOperand& access) {
  const unsigned swizzleBit = target.isAtLeast(Generation::Gfx12) ? 64 : 8;
  return (access.cachePolicy & swizzleBit) != 0;
}

/// Returns a typed load of `dwordCount` components with the component format of `load`, or null unless `load` reads
/// 32-bit components without conversion.
FormattedAccess resizeTypedLoad(const Target& target, const FormattedAccess& load, unsigned dwordCount);

/// The largest alignment that is tracked: the largest power of two that fits in MemoryOperand::align.
inline constexpr unsigned kMaxAlignBytes = 128;

/// Returns the alignment, at most kMaxAlignBytes, of an address `offset` bytes past one with alignment `align`.
inline uint8_t getAlignmentAtOffset(unsigned align, int64_t offset) {
  const uint64_t combinedBits = align | uint64_t(offset) | kMaxAlignBytes;
  return uint8_t(combinedBits & -combinedBits);
}

/// Returns `access` moved by `bytes`.
inline MemoryOperand advanceAccess(MemoryOperand access, uint64_t bytes) {
  access.offset += int32_t(bytes);
  access.align = getAlignmentAtOffset(access.align, int64_t(bytes));
  return access;
}

}  // namespace riptide::ir
