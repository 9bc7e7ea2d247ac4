// Removes functions that the target processor cannot execute (LLVM: AMDGPURemoveIncompatibleFunctions). Device
// libraries select among per-processor variants by a constant, and unoptimised IR still contains every variant.
#pragma once

#include "frontend/source/body.h"
#include "target/target.h"

namespace riptide::import {

/// Replaces each function whose "target-features" require instructions that `target` lacks with an internal
/// function that traps. Does nothing if the whole `module` was built for another processor.
void removeIncompatibleFunctions(source::SourceModule& module, const Target& target);

}  // namespace riptide::import
