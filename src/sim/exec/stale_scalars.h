// Detects the use of stale data from the scalar cache, which vector stores and atomics do not update.
//
// Any byte that a vector instruction has written since the last invalidation may be stale. Compilers widen and
// merge scalar loads over bytes that the program does not use, so the load itself is legal: the fault is a read of
// an SGPR that was loaded from a written dword. In a partly written dword the written bytes are inverted instead.
#pragma once

#include "sim/exec/decoded_inst.h"
#include "sim/exec/wave.h"

namespace riptide::sim {

/// Updates `Wave::staleScalars` and the destination SGPRs after `decoded` has loaded `size` bytes from `address`.
void markStaleResults(Wave& wave, const DecodedInst& decoded, uint64_t address, unsigned size);
/// Reports any source of `decoded` that is in `Wave::staleScalars`, and removes the SGPRs that `decoded`
/// overwrites.
void checkStaleOperands(Wave& wave, const DecodedInst& decoded);

}  // namespace riptide::sim
