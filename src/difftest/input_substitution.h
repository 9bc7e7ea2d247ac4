// Comparison-guided input substitution (input-to-state), which reaches branches that random data would not, such as
// a hash match.
#pragma once

#include "difftest/inputs.h"
#include "sim/exec/trace.h"
#include "sim/memory/memory.h"

namespace riptide::difftest {

/// Updates `inputs` from the `trace` of a run, and returns whether they changed. A polled dword is frozen at a
/// different value. If `substitutesComparisons` is set, each loaded and compared value is replaced with the other
/// operand.
bool substituteInputs(InputGenerator& inputs, const sim::Trace& trace, sim::Memory& memory);

}  // namespace riptide::difftest
