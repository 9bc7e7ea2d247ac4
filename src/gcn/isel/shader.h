// Selects interpolation, exports, and the markers from which exec_mask/ derives each instruction's execution mode.
#pragma once

#include "gcn/isel/context.h"
#include "gcn/isel/m0_tracker.h"

namespace riptide::gcn::isel {

/// Emits the initialisation of exec, and chooses the default value of M0 for interpolation.
void emitShaderPrologue(SelectionContext& ctx, M0Tracker& m0);

/// Selects an operation that only graphics shaders and whole-wave code use.
OperandRange selectShaderOp(SelectionContext& ctx, M0Tracker& m0, Value value);

}  // namespace riptide::gcn::isel
