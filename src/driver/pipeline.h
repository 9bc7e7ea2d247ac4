// The passes that compile a function, in order.
#pragma once

#include <span>
#include <vector>

#include "driver/pass.h"

namespace riptide::driver {

struct Pipeline {
  std::span<const Pass> importPasses;
  std::span<const Pass> ssaPasses;
  /// These run again from the first, on the same SSA IR, if one returns PassResult::NeedsMoreSpillVgprs.
  std::span<const Pass> machinePasses;
  std::span<const Pass> emissionPasses;
};

const Pipeline& getPipeline(const Target& target, const object::Function& function);

/// Returns the passes of all pipelines. A name occurs once for each position at which the pass runs.
std::vector<const Pass*> getAllPasses();

/// Throws Error, with a list of the passes, if none is called `name`.
void checkPassName(std::string_view name);

}  // namespace riptide::driver
