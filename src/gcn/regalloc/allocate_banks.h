// The register allocation driver: the allocatable registers of each bank, and the order in which banks are
// allocated.
#pragma once

#include "gcn/frame/frame.h"
#include "gcn/liveness/liveness.h"

namespace riptide::gcn {

/// Reserves the VGPRs that are not allocatable, and returns the VGPR liveness.
Liveness prepareVgprAllocation(Function& function, const Target& target, Frame& frame);

/// Returns the VGPR pressure below which occupancy does not improve.
unsigned getTargetPressure(const Frame& frame);
/// Returns the VGPR pressure limit for latency scheduling.
unsigned computeLatencyRegisterBudget(const Function& function, const Target& target, const Frame& frame,
                                      const Liveness& vgprLiveness);

/// Allocates VGPRs and AGPRs on the logical CFG.
void allocateVectorRegisters(Function& function, const Target& target, Frame& frame, Liveness& vgprLiveness);

/// Allocates SGPRs on the linear CFG. Returns false if too few SGPR-spill VGPRs are free;
/// `frame.reservedSpillVgprCount` is then the number to reserve in the next attempt.
bool allocateScalarRegisters(Function& function, const Target& target, Frame& frame, object::KernelInputs& inputs);

}  // namespace riptide::gcn
