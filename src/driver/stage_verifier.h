// The checks that --verify runs after every pass.
#pragma once

#include "driver/function_context.h"

namespace riptide::driver {

/// Checks the invariants of `context.stage`, and that the cached analyses still describe the function. Throws
/// InternalError.
void verifyStage(FunctionContext& context);

}  // namespace riptide::driver
