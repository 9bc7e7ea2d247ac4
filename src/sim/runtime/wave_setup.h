// The initial state of the waves of a work-group.
#pragma once

#include "sim/exec/wave.h"
#include "sim/runtime/dispatch.h"

namespace riptide::sim {

/// Returns the scratch bytes per lane, including the dynamic stack.
uint32_t getPrivateSegmentSize(const Kernel& kernel, const Dispatch& dispatch);
/// Creates the waves of `group`, with the SGPRs and VGPRs that the descriptor of `kernel` enables.
std::vector<Wave> createWaves(Machine& machine, const Kernel& kernel, const Dispatch& dispatch, Workgroup& group);

// The steps below also serve to run a non-kernel function in isolation.

/// Writes a buffer descriptor for scratch memory, with its base advanced by `offset` bytes, to the four SGPRs from
/// `firstSgpr`.
void setScratchDescriptor(Wave& wave, unsigned firstSgpr, uint32_t offset);
/// Initialises FLAT_SCRATCH to address the scratch memory of `wave`.
void setFlatScratch(Wave& wave);
/// Writes the work-group ID and the wave index to TTMP7-TTMP9, for processors with architected SGPRs.
void setArchitectedIds(Wave& wave);
std::vector<uint8_t> createUninitializedLds(const Machine& machine, uint32_t byteCount);

}  // namespace riptide::sim
