// Runs a kernel dispatch.
#pragma once

#include <functional>

#include "sim/exec/wave.h"
#include "sim/runtime/dispatch.h"

namespace riptide::sim {

/// Callback that is invoked before each work-group starts and after it ends.
using WorkgroupVisitor = std::function<void(Workgroup&, bool hasEnded)>;
/// Runs the work-groups sequentially, suspending any that blocks on a GWS resource. `visit` may be empty.
void runKernel(Machine& machine, const Kernel& kernel, const Dispatch& dispatch,
               const WorkgroupVisitor& visit = {});

}  // namespace riptide::sim
