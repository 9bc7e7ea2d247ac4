// A timing model for comparing two compilations of a kernel. It does not predict the run time on any GPU.
//
// Each wave is timed as the only wave on its SIMD, with stalls for operands, wait counts, busy units and barriers.
// At full occupancy the stalls of different waves overlap, but their busy cycles on a unit do not. The cost of a
// wave is therefore the maximum of its latency divided by the occupancy and the busy time of its most used unit.
#pragma once

#include <deque>
#include <numeric>
#include <unordered_map>

#include "sim/exec/wave.h"
#include "sim/timing/cost.h"

namespace riptide::sim {

/// The timing state of one launch.
class TimingModel {
 public:
  struct Statistics {
    uint64_t waveCount = 0;
    std::array<uint64_t, kUnitCount> instCounts{};
    unsigned occupancy = 0;      // waves per SIMD
    uint64_t latencyCycles = 0;  // of the slowest wave, run in isolation
    uint64_t totalCycles = 0;    // summed over all waves, at full occupancy

    uint64_t getInstCount() const { return std::reduce(instCounts.begin(), instCounts.end()); }
  };

  /// Computes the occupancy. `workgroupSize` is in work-items, and `ldsBytes` includes the dynamic LDS.
  void startKernel(const Target& target, const Kernel& kernel, unsigned workgroupSize, uint32_t ldsBytes);
  void startWorkgroup(unsigned waveCount);
  /// Advances the clock of `wave`. Must be called after `decoded` has executed.
  void recordInst(const Wave& wave, const DecodedInst& decoded);
  void endWorkgroup();

  const Statistics& getStatistics() const { return statistics_; }

 private:
  struct WaveClock {
    uint64_t currentCycle = 0;
    std::array<uint64_t, kHwReg0.getNumber()> registerReadyCycles{};  // indexed by register number
    std::array<uint64_t, kUnitCount> unitFreeCycles{};
    std::array<uint64_t, kUnitCount> unitBusyCycles{};
    std::array<std::deque<uint64_t>, kTimedCounterCount> completionCycles;
    uint32_t signaledBarrierCount = 0;
    bool isAtBarrier = false;

    void stallForDependences(const InstCost& cost);
    void issueInst(const InstCost& cost);
  };

  Statistics statistics_;
  std::unordered_map<const DecodedInst*, InstCost> costs_;
  std::vector<WaveClock> clocks_;
  /// The cycle of the last arrival at each barrier, indexed by the parity of the barrier count. Waves are never
  /// more than one barrier apart.
  std::array<uint64_t, 2> lastArrivalCycles_{};
};

}  // namespace riptide::sim
