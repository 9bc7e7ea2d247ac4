// Lowers dynamic stack allocation.
//
// Dynamic allocations follow the fixed frame, and each lane has its own stack top. A callee's frame starts at the
// wave's stack pointer, which is at least the top of every lane, because the callee may spill registers in inactive
// lanes. The stack pointer therefore decreases only when all lanes that entered the function are active.
#pragma once

#include "ir/builder.h"

namespace riptide::lower {

/// Replaces GetStackTop and SetStackTop. Returns whether the function changed; its blocks are then unordered.
bool lowerDynamicStack(ir::Builder& builder);

/// Returns the uniform private address at which a callee's frame starts.
ir::Value createCalleeFrameAddress(ir::Builder& builder);

}  // namespace riptide::lower
