// Per-lane address computation for memory instructions, and byte transfers to and from those addresses.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "sim/exec/decoded_inst.h"
#include "sim/exec/wave.h"

namespace riptide::sim {

struct MemoryLocation {
  enum class Space : uint8_t { Global, Lds, Scratch };

  Space space = Space::Global;
  uint8_t lane = 0;  // the lane that owns the scratch memory
  /// Later bytes fail the buffer range check: loads return 0 and stores are dropped.
  uint8_t validByteCount = 255;
  bool isTracked = true;  // whether ScalarCache records a write to this location
  uint64_t address = 0;
};

using LaneLocations = std::array<MemoryLocation, 64>;

/// These functions write the entries of `locations` for the active lanes.
void computeFlatAddresses(Wave& wave, const DecodedInst& decoded, LaneLocations& locations);
void computeGlobalAddresses(Wave& wave, const DecodedInst& decoded, LaneLocations& locations);
void computeScratchAddresses(Wave& wave, const DecodedInst& decoded, LaneLocations& locations);
void computeBufferAddresses(Wave& wave, const DecodedInst& decoded, LaneLocations& locations);
void computeLdsAddresses(Wave& wave, const DecodedInst& decoded, uint32_t offset, LaneLocations& locations);
MemoryLocation computeScalarAddress(Wave& wave, const DecodedInst& decoded);

/// Reports the load of `lane` from `location` to the race detector, if one is attached.
void recordReadForRaces(Wave& wave, const DecodedInst& decoded, unsigned lane, const MemoryLocation& location);

[[noreturn]] void throwLdsOutOfBounds(const Wave& wave, uint64_t address);

/// Calls `copy(chunk, offset, count)` for each part of the `size` bytes at `location` that is contiguous in host
/// memory.
template <typename Copy>
[[gnu::always_inline]] inline void forEachChunk(Wave& wave, const MemoryLocation& location, unsigned size,
                                                bool isWrite, Copy copy) {
  for (unsigned offset = 0; offset < size;) {
    const uint64_t address = location.address + offset;
    std::span<uint8_t> chunk;
    if (location.space == MemoryLocation::Space::Global) {
      // A naturally aligned load cannot cross a page boundary, so compilers widen loads up to their alignment. The
      // excess bytes are skipped.
      if (offset && !isWrite && size <= 16 && location.address % std::bit_ceil(size) == 0) return;
      chunk = wave.machine.memory.getBytesAt(address, isWrite);
    } else if (location.space == MemoryLocation::Space::Scratch) {
      chunk = {wave.getScratchPointer(location.lane, address), 4 - address % 4};
    } else {
      if (address + size > wave.group.lds.size()) throwLdsOutOfBounds(wave, address);
      chunk = {&wave.group.lds[address], size};
    }
    const unsigned count = std::min<size_t>(chunk.size(), size - offset);
    copy(chunk.data(), offset, count);
    offset += count;
  }
}

/// Loads `size` bytes from `location` into `data`. Bytes that fail the range check are left unchanged.
[[gnu::always_inline]] inline void loadBytes(Wave& wave, const MemoryLocation& location, uint8_t* data,
                                             unsigned size) {
  forEachChunk(
      wave, location, std::min<unsigned>(size, location.validByteCount), false,
      [&](const uint8_t* chunk, unsigned offset, unsigned count) { copyBytes(data + offset, chunk, count); });
}

[[gnu::always_inline]] inline void storeBytes(Wave& wave, const MemoryLocation& location, const uint8_t* data,
                                              unsigned size) {
  size = std::min<unsigned>(size, location.validByteCount);
  if (location.space == MemoryLocation::Space::Global && location.isTracked)
    wave.machine.scalarCache.recordVectorWrite(location.address, size);
  forEachChunk(wave, location, size, true,
               [&](uint8_t* chunk, unsigned offset, unsigned count) { copyBytes(chunk, data + offset, count); });
}

}  // namespace riptide::sim
