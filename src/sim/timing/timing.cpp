// Advances a clock for each wave as instructions execute, and accumulates the statistics of each work-group.
#include "sim/timing/timing.h"

#include <llvm/ADT/STLExtras.h>

#include "object/occupancy.h"
#include "target/budget.h"

namespace riptide::sim {

/// A wait count cannot refer to an operation older than this many.
constexpr size_t kMaxOutstandingCount = 64;

void TimingModel::startKernel(const Target& target, const Kernel& kernel, unsigned workgroupSize,
                              uint32_t ldsBytes) {
  const RegisterCounts& registers = kernel.registers;
  const object::Function launched{.resources = {.ldsBytes = ldsBytes}, .limits = {.maxSize = workgroupSize}};
  const object::ProgramInfo allocated{
      .totalSgprCount = registers.sgprCount,
      .totalVgprCount = uint16_t(getTotalVgprCount(target, registers.vgprCount, registers.agprCount))};
  statistics_.occupancy = object::computeOccupancy(target, launched, allocated).waveCount;
}

void TimingModel::startWorkgroup(unsigned waveCount) {
  clocks_.assign(waveCount, {});
  lastArrivalCycles_ = {};
}

void TimingModel::WaveClock::stallForDependences(const InstCost& cost) {
  for (const auto& [waitCount, pending] : llvm::zip(cost.waitCounts, completionCycles))
    for (; pending.size() > waitCount; pending.pop_front()) currentCycle = std::max(currentCycle, pending.front());
  for (const RegisterRange registers : cost.reads)
    for (unsigned offset = 0; offset < registers.count; ++offset)
      currentCycle = std::max(currentCycle, registerReadyCycles[registers.first.getNumber() + offset]);
}

void TimingModel::WaveClock::issueInst(const InstCost& cost) {
  const auto unit = unsigned(cost.unit);
  const uint64_t start = std::max(currentCycle, unitFreeCycles[unit]);
  unitFreeCycles[unit] = start + cost.busyCycles;
  unitBusyCycles[unit] += cost.busyCycles;
  // Memory accesses are queued, so a busy unit does not stall the wave.
  currentCycle = (cost.counterMask != 0 ? currentCycle : start) + cost.issueCycles;
  for (const RegisterRange registers : cost.writes)
    std::fill_n(registerReadyCycles.begin() + registers.first.getNumber(), registers.count,
                start + cost.latencyCycles);
  for (unsigned counter = 0; counter < kTimedCounterCount; ++counter) {
    if ((cost.counterMask >> counter & 1) == 0) continue;
    std::deque<uint64_t>& pending = completionCycles[counter];
    pending.push_back(start + cost.latencyCycles);
    if (pending.size() > kMaxOutstandingCount) pending.pop_front();
  }
}

void TimingModel::recordInst(const Wave& wave, const DecodedInst& decoded) {
  const InstCost& cost = costs_.try_emplace(&decoded, decoded, wave.target).first->second;
  ++statistics_.instCounts[unsigned(cost.unit)];
  WaveClock& clock = clocks_[wave.index];
  if (clock.isAtBarrier)
    clock.currentCycle = std::max(clock.currentCycle, lastArrivalCycles_[clock.signaledBarrierCount % 2]);
  clock.stallForDependences(cost);
  clock.issueInst(cost);
  if (wave.pc != decoded.address + decoded.size) clock.currentCycle += cost.takenBranchCycles;

  if (clock.signaledBarrierCount != wave.awaitedBarrier) {
    clock.signaledBarrierCount = wave.awaitedBarrier;
    uint64_t& arrival = lastArrivalCycles_[wave.awaitedBarrier % 2];
    arrival = std::max(arrival, clock.currentCycle);
  }
  clock.isAtBarrier = wave.state == Wave::State::AtBarrier;
}

void TimingModel::endWorkgroup() {
  for (const WaveClock& clock : clocks_) {
    ++statistics_.waveCount;
    statistics_.latencyCycles = std::max(statistics_.latencyCycles, clock.currentCycle);
    statistics_.totalCycles += std::max((clock.currentCycle + statistics_.occupancy - 1) / statistics_.occupancy,
                                        std::ranges::max(clock.unitBusyCycles));
  }
}

}  // namespace riptide::sim
