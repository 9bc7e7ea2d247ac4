// The cost of one instruction in the timing model. The values are round estimates, not measurements.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "sim/effects/wait_counters.h"
#include "sim/exec/decoded_inst.h"

namespace riptide::sim {

/// The execution units that the waves of a SIMD share.
enum class ExecutionUnit : uint8_t { Vector, Matrix, Scalar, Lds, Memory, None };
inline constexpr unsigned kUnitCount = unsigned(ExecutionUnit::None) + 1;
/// The name of each ExecutionUnit's instruction category in the statistics.
inline constexpr const char* kInstructionKinds[kUnitCount] = {"vector", "matrix", "scalar",
                                                              "lds",    "memory", "waits"};

/// The model tracks each Counter and the separate store counter of gfx10 and later.
inline constexpr unsigned kStoreCounter = kCounterCount;
inline constexpr unsigned kTimedCounterCount = kStoreCounter + 1;

/// The timing and the dependences of one instruction.
struct InstCost {
  InstCost(const DecodedInst& decoded, const Target& target);

  ExecutionUnit unit = ExecutionUnit::None;
  unsigned issueCycles = 0;        // until the wave can issue again
  unsigned takenBranchCycles = 0;  // added if the instruction branches
  unsigned busyCycles = 0;         // for which `unit` is occupied
  unsigned latencyCycles = 0;      // until the result is available
  unsigned counterMask = 0;
  std::array<uint8_t, kTimedCounterCount> waitCounts{};
  llvm::SmallVector<RegisterRange, 4> reads;
  llvm::SmallVector<RegisterRange, 2> writes;  // Excludes memory results, which wait counters track.
};

}  // namespace riptide::sim
