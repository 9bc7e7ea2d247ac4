// Runs the waves of one work-group.
#pragma once

#include <span>

#include "sim/exec/wave.h"

namespace riptide::sim {

/// Runs the `waves` of one work-group to completion. A thrown Fault identifies the faulting instruction.
void runWaves(std::span<Wave> waves);
/// Runs `waves` like runWaves(), but returns false if the remaining waves are blocked until another work-group
/// signals a GWS resource.
bool runUntilBlocked(std::span<Wave> waves);

}  // namespace riptide::sim
