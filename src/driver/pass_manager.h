// Runs passes on a function, and does the bookkeeping between them: invalidation, timing, dumps and verification.
#pragma once

#include <span>

#include "driver/pipeline.h"

namespace riptide::driver {

/// Runs `pass` regardless of the optimisation level. The function must be at `pass.inputStage`. Prefixes any Error
/// with the function's name and the target.
PassResult runPass(const Pass& pass, FunctionContext& context);

/// Runs those of `passes` that the optimisation level enables, until one returns PassResult::NeedsMoreSpillVgprs.
/// Returns whether all have run.
bool runPasses(std::span<const Pass> passes, FunctionContext& context);

/// Runs the passes of `pipeline` that follow its import passes.
void runCodeGenPasses(const Pipeline& pipeline, FunctionContext& context);

}  // namespace riptide::driver
