// Selects inline assembly: turns its constraints into operand flags and precoloured registers.
#pragma once

#include "gcn/isel/context.h"
#include "gcn/isel/m0_tracker.h"

namespace riptide::gcn::isel {

/// Selects an Op::InlineAsm, and returns its concatenated outputs.
OperandRange selectInlineAsm(SelectionContext& ctx, M0Tracker& m0, Value value);

}  // namespace riptide::gcn::isel
