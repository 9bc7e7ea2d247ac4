// Register allocation, one bank at a time with the same algorithm: spill until the demand fits, then assign. The
// CFG must have no critical edges.
#pragma once

#include "gcn/liveness/liveness.h"

namespace riptide::gcn {

/// Merges copy-related virtual registers that do not interfere. Returns whether `liveness` must be recomputed.
bool coalesceCopies(Function& function, const Liveness& liveness);

/// Inserts spills and reloads so that no instruction needs more than the allocatable registers, leaving `headroom`
/// registers free where possible. Returns the number of one-dword spill slots. Invalidates `liveness`.
unsigned insertSpills(Function& function, const Liveness& liveness, unsigned headroom);

/// Assigns a physical register to each operand of the bank, and inserts the necessary copies. Prefers copies to
/// using registers at or above `softLimit`. Returns the registers that are written.
RegisterSet assignRegisters(Function& function, const Target& target, const Liveness& liveness, unsigned softLimit);

}  // namespace riptide::gcn
