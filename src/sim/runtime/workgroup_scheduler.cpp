// Checks the limits of a dispatch, and schedules its work-groups.
#include "sim/runtime/workgroup_scheduler.h"

#include <algorithm>
#include <list>
#include <utility>

#include "sim/exec/program.h"
#include "sim/runtime/kernel_arguments.h"
#include "sim/runtime/wave_scheduler.h"
#include "sim/runtime/wave_setup.h"
#include "sim/timing/timing.h"
#include "target/budget.h"

namespace riptide::sim {
namespace {

/// Runs work-groups, and keeps those that are blocked on a GWS resource resident until they can resume.
class WorkgroupScheduler {
 public:
  WorkgroupScheduler(Machine& machine, const WorkgroupVisitor& visit) : machine_(machine), visit_(visit) {}

  void startWorkgroup(const Kernel& kernel, const Dispatch& dispatch, Workgroup group) {
    if (!residents_.empty() && machine_.timing != nullptr)
      throw Fault(Fault::Kind::Unsupported,
                  "the timing model does not support global wave sync between work-groups");
    if (residents_.size() == kMaxResidentWorkgroups) resumeWorkgroups(kMaxResidentWorkgroups - 1);
    ResidentWorkgroup& resident = residents_.emplace_back(std::move(group));
    if (visit_) visit_(resident.group, false);
    resident.waves = createWaves(machine_, kernel, dispatch, resident.group);
    if (machine_.timing != nullptr) machine_.timing->startWorkgroup(resident.waves.size());
    if (runWorkgroup(resident)) residents_.pop_back();
  }

  /// Runs the suspended work-groups until at most `maxRemaining` remain.
  void resumeWorkgroups(size_t maxRemaining) {
    while (residents_.size() > maxRemaining) {
      const uint64_t previousInstCount = machine_.executedInstCount;
      for (auto resident = residents_.begin(); resident != residents_.end();)
        resident = runWorkgroup(*resident) ? residents_.erase(resident) : std::next(resident);
      if (machine_.executedInstCount == previousInstCount)
        throw Fault(Fault::Kind::Timeout, "deadlock: every wave waits for a GWS resource or at a barrier");
    }
  }

 private:
  /// As on hardware, all work-groups of a grid that uses global wave sync must be resident at the same time.
  static constexpr size_t kMaxResidentWorkgroups = 1024;

  struct ResidentWorkgroup {
    Workgroup group;
    std::vector<Wave> waves;
  };

  /// Runs `resident` until it blocks or ends. Returns true if it has ended.
  bool runWorkgroup(ResidentWorkgroup& resident) {
    if (!runUntilBlocked(resident.waves)) return false;
    if (machine_.timing != nullptr) machine_.timing->endWorkgroup();
    if (visit_) visit_(resident.group, true);
    return true;
  }

  Machine& machine_;
  const WorkgroupVisitor& visit_;
  std::list<ResidentWorkgroup> residents_;  // Waves reference their Workgroup, so element addresses must be stable.
};

void checkLimits(const Target& target, const Kernel& kernel, const Dispatch& dispatch) {
  const auto checkLimit = [](uint64_t amount, uint64_t limit, const char* resourceName) {
    if (amount > limit)
      throw Error("the dispatch requires " + std::to_string(amount) + resourceName + ", and the limit is " +
                  std::to_string(limit));
  };
  uint64_t workitemCount = 1;
  for (const uint32_t extent : dispatch.grid.workgroupSize) {
    workitemCount *= extent;
    checkLimit(workitemCount, std::min(kernel.maxWorkgroupSize, 1024u), " work-items in a work-group");
  }
  checkLimit(uint64_t{kernel.ldsBytes} + dispatch.dynamicLdsBytes, getMaxLdsBytes(target), " bytes of LDS");
  checkLimit(kernel.scratchBytes, kMaxScratchBytes, " bytes of scratch memory per lane");
  checkLimit(kernel.kernargBytes, kMaxKernargBytes, " bytes of kernel arguments");
}

}  // namespace

void runKernel(Machine& machine, const Kernel& kernel, const Dispatch& dispatch, const WorkgroupVisitor& visit) {
  checkLimits(machine.program.getTarget(), kernel, dispatch);
  const Grid& grid = dispatch.grid;
  const uint32_t ldsBytes = kernel.ldsBytes + dispatch.dynamicLdsBytes;
  mapRuntimeStructures(machine.memory, grid, ldsBytes, getPrivateSegmentSize(kernel, dispatch));
  mapArguments(machine.memory, kernel, dispatch);
  if (machine.timing != nullptr) {
    const auto& [x, y, z] = grid.workgroupSize;
    machine.timing->startKernel(machine.program.getTarget(), kernel, x * y * z, ldsBytes);
  }

  const auto getGroupEnd = [&](unsigned axis) {
    return roundUp(grid.size[axis], grid.workgroupSize[axis]) / grid.workgroupSize[axis] -
           dispatch.trailingSkippedGroups[axis];
  };
  WorkgroupScheduler scheduler(machine, visit);
  uint32_t groupIndex = 0;
  for (uint32_t z = dispatch.leadingSkippedGroups[2]; z < getGroupEnd(2); ++z) {
    for (uint32_t y = dispatch.leadingSkippedGroups[1]; y < getGroupEnd(1); ++y) {
      for (uint32_t x = dispatch.leadingSkippedGroups[0]; x < getGroupEnd(0); ++x) {
        scheduler.startWorkgroup(kernel, dispatch,
                                 {groupIndex++, {x, y, z}, createUninitializedLds(machine, roundUp(ldsBytes, 4))});
      }
    }
  }
  scheduler.resumeWorkgroups(0);
}

}  // namespace riptide::sim
