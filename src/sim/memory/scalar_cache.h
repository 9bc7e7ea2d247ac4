// The state of the scalar cache: the bytes that vector instructions have written since its last invalidation.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>

#include "sim/support/fault.h"

namespace riptide::sim {

class ScalarCache {
 public:
  /// If false, loads return current data and the first fault is only recorded.
  bool throwsFaults = true;
  std::optional<Fault> firstFault;

  void recordVectorWrite(uint64_t address, unsigned size);
  void invalidate();

  bool isWritten(uint64_t address) const;
  /// Returns whether any byte in the cache line of `address` is written.
  bool isLineWritten(uint64_t address) const { return writtenBytes_.contains(address / kLineBytes); }

 private:
  static constexpr unsigned kLineBytes = 64;

  std::unordered_map<uint64_t, uint64_t> writtenBytes_;  // a byte mask for each cache line
  uint64_t cachedLine_ = 0;
  uint64_t* cachedMask_ = nullptr;
};

}  // namespace riptide::sim
