// Selects branches, traps, and the copies of values that are live out of divergent loops.
#pragma once

#include "gcn/isel/block_exit_inserter.h"
#include "gcn/isel/conditions.h"
#include "gcn/isel/context.h"

namespace riptide::gcn::isel {

/// Selects the conditional branch that ends the current block. May swap its successors in the machine CFG.
void selectBranch(SelectionContext& ctx, ConditionSelector& conditions);

/// Selects the copy that preserves a value for the lanes that have exited a divergent loop.
OperandRange selectTemporalCopy(SelectionContext& ctx, BlockExitInserter& exits, Value value);

/// Selects an Op::Trap.
void selectTrap(SelectionContext& ctx, Value value);

}  // namespace riptide::gcn::isel
