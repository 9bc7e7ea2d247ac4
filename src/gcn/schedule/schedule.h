// Pre-RA instruction scheduling within blocks. The passes track VGPR pressure only.
#pragma once

#include "gcn/liveness/liveness.h"

namespace riptide::gcn {

/// Reschedules each block whose pressure exceeds `targetPressure`, if that lowers its pressure.
void reducePressure(Function& function, Liveness& liveness, unsigned targetPressure);

/// Returns the number of VGPRs above `pressure` up to which the relative time saved exceeds the relative register
/// increase.
unsigned estimateLatencyRegisterCount(const Function& function, unsigned pressure);

/// Hoists loads away from their uses while pressure stays within `pressureLimit`. Returns the estimated maximum
/// pressure. After this pass and sinkLoadUses, the caller must call Liveness::recomputeStaleBlocks.
unsigned hoistLoads(Function& function, Liveness& liveness, unsigned pressureLimit);

/// Sinks the uses of loads below independent instructions while pressure stays within `pressureLimit`.
void sinkLoadUses(Function& function, Liveness& liveness, unsigned pressureLimit);

}  // namespace riptide::gcn
