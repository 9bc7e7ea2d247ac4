// Selects calls, returns and the addresses of symbols.
#pragma once

#include "gcn/isel/context.h"
#include "gcn/isel/entry.h"
#include "gcn/isel/m0_tracker.h"

namespace riptide::gcn::isel {

/// Selects a Call or Return; a tail call is a Return.
OperandRange selectCallOrReturn(SelectionContext& ctx, M0Tracker& m0, const FrameRegisters& frame, Value value);

/// Emits the address of the Op::Symbol `value`, loading it from the GOT if necessary.
OperandRange selectSymbol(SelectionContext& ctx, Value value);

}  // namespace riptide::gcn::isel
