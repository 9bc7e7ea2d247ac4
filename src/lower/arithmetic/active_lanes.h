// A uniform loop over the active lanes, for wave-wide operations that have no instruction.
#pragma once

#include "ir/builder.h"

namespace riptide::lower {

/// `body` receives the loop-carried `state`, the lane's value of `x` and the lane index. Returns the final state.
ir::Values createActiveLaneLoop(ir::Builder& builder, ir::Value x, ir::Values state,
                                llvm::function_ref<void(ir::Values&, ir::Value, ir::Value)> body);

/// Returns the exec mask as a uniform integer.
ir::Value createActiveLaneMask(ir::Builder& builder);

}  // namespace riptide::lower
