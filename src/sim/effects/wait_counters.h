// The wait counters that an instruction increments or waits for, for the timing model and the static checker.
//
// Each memory operation enters one or more queues, and each queue increments one counter.
#pragma once

#include <array>
#include <optional>

#include "sim/effects/instruction.h"

namespace riptide::sim {

enum Counter : uint8_t { kLoads, kSamples, kBvhLoads, kLds, kConstants, kExports, kCounterCount };
using Counts = std::array<uint8_t, kCounterCount>;
inline constexpr uint8_t kNoWait = UINT8_MAX;

enum Queue : uint8_t {
  kVectorMemory,
  kSampler,
  kBvh,
  kFlatToMemory,  // with kFlatToLds: before gfx10, where the unused half completes early
  kFlatToLds,
  kFlatAwaitedAsGlobal,  // kFlatToMemory after a wait that suffices if no flat access targets LDS
  kLdsAccess,
  kGdsAccess,
  kScalarMemory,  // includes messages
  kParameterLoad,
  kStoreData,  // this and later queues track pending register reads, so only writes conflict
  kGdsData,
  kColorExport,
  kPositionExport,
  kPrimitiveExport,
  kDualSourceExport,
  kParameterExport,
};

struct QueueInfo {
  Counter counter;
  bool isOrdered;
};

inline constexpr QueueInfo kQueues[] = {
    {kLoads, true},   {kSamples, true}, {kBvhLoads, true},   {kLoads, false},  {kLds, false},    {kLoads, false},
    {kLds, true},     {kLds, true},     {kConstants, false}, {kExports, true}, {kExports, true}, {kExports, true},
    {kExports, true}, {kExports, true}, {kExports, true},    {kExports, true}, {kExports, true},
};

constexpr bool isReadOnlyQueue(unsigned queue) { return queue >= kStoreData; }

/// The set of queues that one instruction enters.
class QueueSet {
 public:
  QueueSet(const Instruction& instruction, bool flatMayReachLds);

  bool contains(unsigned queue) const { return (bits_ >> queue & 1) != 0; }
  bool empty() const { return bits_ == 0; }

 private:
  void insert(Queue queue) { bits_ |= 1U << queue; }
  void addExport(int32_t exportTarget);
  void addVectorMemory(const Instruction& instruction, bool flatMayReachLds);

  uint32_t bits_ = 0;
};

/// Returns the hardware counter for `counter`. Before gfx12, vmcnt and lgkmcnt each combine several counters.
Counter getHardwareCounter(Counter counter, const Target& target);
/// Returns a mask of the hardware counters that `instruction` increments.
unsigned getCounterMask(const Instruction& instruction);
/// Returns the counts that `instruction` waits for before it executes, or nullopt if it is not a wait.
std::optional<Counts> getWaitCounts(const Instruction& instruction);

}  // namespace riptide::sim
