// Detects data races in global memory and LDS: non-atomic accesses to one byte by two work-items with no
// intervening barrier.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <unordered_set>

namespace riptide::sim {

class RaceDetector {
 public:
  struct Accessor {
    uint32_t workgroup = 0;
    uint32_t workitem = 0;
    uint32_t barrierCount = 0;  // barriers that the work-group has passed
    uint64_t instAddress = 0;
  };

  /// Maps the LDS `offset` of `workgroup` to an address that is disjoint from global memory and other work-groups.
  static uint64_t getLdsAddress(uint64_t workgroup, uint32_t offset) {
    return uint64_t{1} << 63 | workgroup << 32 | offset;
  }

  void recordRead(Accessor reader, uint64_t address, unsigned size);
  void recordWrite(Accessor writer, uint64_t address, const uint8_t* before, const uint8_t* after, unsigned size);

  std::optional<Accessor> findLastDwordWriter(uint64_t address) const;

  /// Returns true if the result of any load depended on a race, in which case any output may be nondeterministic.
  bool hasRacyLoad() const { return hasRacyLoad_; }
  /// Returns the addresses of the dwords whose final value depends on a write-write race.
  const std::unordered_set<uint64_t>& getRacyDwords() const { return racyDwords_; }

 private:
  /// The most recent read or write of a byte.
  struct LastAccess {
    std::optional<Accessor> accessor;
    bool hasMultipleAccessors = false;  // since the last barrier

    bool conflictsWith(Accessor later) const;
    void recordAccess(Accessor later) { *this = {later, conflictsWith(later)}; }
  };
  struct ShadowByte {
    LastAccess read, write;
  };

  std::unordered_map<uint64_t, ShadowByte> shadowMemory_;
  std::unordered_set<uint64_t> racyDwords_;
  bool hasRacyLoad_ = false;
};

}  // namespace riptide::sim
