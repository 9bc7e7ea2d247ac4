// Schedules waves round-robin. A wave runs until it ends, sleeps, blocks or exhausts its time slice.
#include "sim/runtime/wave_scheduler.h"

#include <algorithm>

#include "sim/exec/program.h"
#include "sim/exec/stale_scalars.h"
#include "sim/exec/trace.h"
#include "sim/runtime/hostcall.h"
#include "sim/timing/timing.h"

namespace riptide::sim {
namespace {

/// Preemption interval, so that other waves progress while one spins on memory without s_sleep.
constexpr uint64_t kTimeSliceInstCount = 1 << 20;

std::string formatWaveId(const Wave& wave) {
  const auto& id = wave.group.id;
  return "wave " + std::to_string(wave.index) + " of work-group (" + std::to_string(id[0]) + ", " +
         std::to_string(id[1]) + ", " + std::to_string(id[2]) + ")";
}

bool isRunnable(const Wave& wave) {
  switch (wave.state) {
    case Wave::State::Ended: return false;
    case Wave::State::AtBarrier: return wave.group.passedBarrierCount >= wave.awaitedBarrier;
    case Wave::State::AtGws: return wave.awaitedResource->releasedCount > wave.queueIndex;
    default: return true;
  }
}

template <bool kIsInstrumented>
void runTimeSlice(Wave& wave) {
  Machine& machine = wave.machine;
  const uint64_t end = std::min(machine.executedInstCount + kTimeSliceInstCount, machine.maxInstCount);
  const DecodedInst* decoded = nullptr;
  try {
    for (; wave.state == Wave::State::Running && machine.executedInstCount < end; ++machine.executedInstCount) {
      if (wave.pc == machine.endAddress) [[unlikely]] {
        wave.state = Wave::State::Ended;
        break;
      }
      decoded = &machine.program.fetchInst(wave.pc);
      wave.checkRegisterCounts(decoded->registers);
      const uint64_t execMask = wave.getExec();
      decoded->wasExecutedWithActiveLanes |= execMask != 0;
      if (!wave.staleScalars.empty()) [[unlikely]]
        checkStaleOperands(wave, *decoded);
      wave.pc += decoded->size;
      if (kIsInstrumented && machine.trace) machine.trace->beginInst(*decoded);
      decoded->execute(wave, *decoded);
      if (kIsInstrumented && machine.trace) machine.trace->endInst(wave, *decoded, execMask);
      if (kIsInstrumented && machine.timing) machine.timing->recordInst(wave, *decoded);
    }
    if (wave.state != Wave::State::Ended && machine.executedInstCount >= machine.maxInstCount)
      throw Fault(Fault::Kind::Timeout,
                  "timeout: the limit of " + std::to_string(machine.maxInstCount) + " instructions is exceeded");
  } catch (const Fault& fault) {
    const std::string location = decoded ? "\n  at " + machine.program.formatInst(*decoded) : "";
    throw Fault(fault.getKind(), fault.what() + location + "\n  in " + formatWaveId(wave));
  }
}

}  // namespace

bool runUntilBlocked(std::span<Wave> waves) {
  Workgroup& group = waves.front().group;
  Machine& machine = waves.front().machine;
  const auto countWaves = [&](Wave::State state) { return std::ranges::count(waves, state, &Wave::state); };
  group.liveWaveCount = waves.size() - countWaves(Wave::State::Ended);
  while (group.liveWaveCount != 0) {
    bool hasProgressed = false;
    for (size_t i = 0; i < waves.size(); ++i) {
      Wave& wave = waves[machine.nondeterminism.reversesOrder ? waves.size() - 1 - i : i];
      if (!isRunnable(wave)) continue;
      wave.state = Wave::State::Running;
      if (machine.timing || machine.trace)
        runTimeSlice<true>(wave);
      else
        runTimeSlice<false>(wave);
      if (machine.hostcallServer != nullptr) machine.hostcallServer->servePackets();
      hasProgressed = true;
      if (wave.state == Wave::State::Ended) --group.liveWaveCount;
      // Waves that have ended count as having arrived.
      if (group.arrivedWaveCount >= group.liveWaveCount) {
        group.arrivedWaveCount = 0;
        ++group.passedBarrierCount;
      }
    }
    if (hasProgressed) continue;
    if (countWaves(Wave::State::AtGws) != 0) return false;
    throw Fault(Fault::Kind::Timeout,
                "deadlock: every wave waits at a barrier that at least one wave has not signalled");
  }
  return true;
}

void runWaves(std::span<Wave> waves) {
  if (!runUntilBlocked(waves))
    throw Fault(Fault::Kind::Timeout, "deadlock: a wave waits for a GWS resource that no wave signals");
}

}  // namespace riptide::sim
