// The fixed-function state that supplies a graphics shader's inputs and records its exports.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace riptide::sim {

struct GraphicsState {
  /// One channel of one lane's export. Channel 4 holds the instruction's flags.
  struct ExportRecord {
    uint8_t lane, target, channel;
    uint32_t value;
  };

  /// Seed for the generated attribute values and texture samples.
  uint64_t seed = 0;
  /// If true, any bit pattern is a valid descriptor: its hash selects a memory region, which is not range-checked.
  bool hasOpaqueDescriptors = false;
  /// Whether a sample with implicit derivatives depends on the coordinates in the other lanes of its quad.
  bool readsQuads = false;
  /// The minimum address dword count of each image mnemonic. Before gfx10, the encoding does not specify it.
  const std::map<std::string, unsigned, std::less<>>* addressDwordCounts = nullptr;

  std::vector<ExportRecord> exports;
  bool hasSentDone = false;
};

/// Returns the base address of the global memory region that backs an opaque descriptor with `hash`.
constexpr uint64_t getOpaqueRegionAddress(uint64_t hash) { return 0x2000'0000'0000 + (hash % (1 << 12) << 33); }

}  // namespace riptide::sim
