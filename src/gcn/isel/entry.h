// Selects the function entry: the live-in registers of the ABI, and the values derived from them.
#pragma once

#include "gcn/isel/context.h"
#include "gcn/isel/m0_tracker.h"

namespace riptide::gcn::isel {

/// The virtual registers that hold the state of the call frame. Each is empty if the function does not have it.
struct FrameRegisters {
  OperandRange returnAddress;
  OperandRange dynamicStackBytes;  // per-lane size; uniform, and has multiple definitions
};

/// Emits the start of block 0, and sets the operand ranges of the arguments and preloaded values.
FrameRegisters selectEntry(SelectionContext& ctx, M0Tracker& m0);

}  // namespace riptide::gcn::isel
