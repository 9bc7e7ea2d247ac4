// The entry point of the `run` subcommand for Evergreen and Cayman.
#pragma once

#include "sim/r600/object.h"
#include "sim/runtime/launch_file.h"

namespace riptide::sim::r600 {

/// Runs `launch` and returns the number of instructions executed, like sim::runLaunch.
uint64_t runLaunch(const Object& object, Launch& launch, uint64_t maxInstCount);

}  // namespace riptide::sim::r600
