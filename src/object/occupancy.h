// Computes the occupancy (waves per SIMD) of a compiled kernel or shader.
#pragma once

#include "object/program_info.h"

namespace riptide::object {

struct Occupancy {
  unsigned waveCount;
  const char* limitingResource;  // "lds", "vgprs", "sgprs", or "" at the processor's maximum
};

Occupancy computeOccupancy(const Target& target, const Function& function, const ProgramInfo& programInfo);

}  // namespace riptide::object
