// Per-instruction coverage feedback from one run, which `diff` uses to generate further inputs.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "sim/exec/decoded_inst.h"

namespace riptide::sim {

class Trace {
 public:
  /// The observable events: execution with an active lane, the range of a result, and the outcome of a comparison.
  enum Event : uint8_t { kExecuted, kZero, kSmall, kLarge, kNegative, kTrue, kFalse, kEqualOperands, kEventCount };

  struct Comparison {
    uint32_t instIndex;  // `DecodedInst::index`
    uint32_t a, b;
  };

  /// If `stopsPolling` is set, a run that is detected polling a dword of lazily allocated memory ends with a
  /// Timeout fault.
  explicit Trace(bool stopsPolling = false) : stopsPolling_(stopsPolling) {}

  void beginInst(const DecodedInst& decoded);
  /// Samples the result of `decoded`. `execMask` is the value of EXEC before the instruction.
  void endInst(Wave& wave, const DecodedInst& decoded, uint64_t execMask);

  // These apply to the instruction passed to the last beginInst().
  void recordEvent(Event event) { records_[currentInstIndex_].events |= 1 << event; }
  void recordComparison(uint32_t a, uint32_t b);
  void recordLoad(uint64_t address);

  /// Calls `visit(instIndex, event)` once for each event recorded at each instruction.
  template <typename Visit>
  void forEachEvent(Visit visit) const {
    for (uint32_t instIndex = 0; instIndex < records_.size(); ++instIndex)
      for (unsigned events = records_[instIndex].events; events; events &= events - 1)
        visit(instIndex, Event(std::countr_zero(events)));
  }

  /// Returns the operands of the first integer comparisons at each instruction, in execution order, from the first
  /// active lane.
  const std::vector<Comparison>& getComparisons() const { return comparisons_; }
  /// Returns the first address in lazily allocated memory that each instruction loaded from.
  const std::vector<uint64_t>& getLoadAddresses() const { return loadAddresses_; }
  /// Returns the address of the polled dword, if the run was stopped for polling.
  std::optional<uint64_t> getPolledAddress() const { return polledAddress_; }
  /// Returns the estimated simulation time, in units of one ALU instruction.
  uint64_t getSimulationCost() const { return simulationCost_; }

 private:
  struct InstRecord {
    uint8_t events = 0;
    uint8_t comparisonCount = 0;
    bool hasLoaded = false;
  };

  void recordResult(uint32_t value);
  void recordSleep();

  bool stopsPolling_;
  uint32_t currentInstIndex_ = 0;
  uint64_t simulationCost_ = 0;
  std::vector<InstRecord> records_;  // indexed by `DecodedInst::index`
  std::vector<Comparison> comparisons_;
  std::vector<uint64_t> loadAddresses_;
  std::optional<uint64_t> lastLoadAddress_, polledAddress_;
  std::unordered_map<uint64_t, unsigned> sleepCountsByAddress_;
};

}  // namespace riptide::sim
