// Coverage-guided mutation of the input parameters of an earlier trial.
#pragma once

#include "difftest/coverage.h"

namespace riptide::difftest {

InputParameters mutateParameters(const CorpusEntry& parent, const Coverage& coverage, uint64_t seed);
/// Returns `parameters` restricted to the fewest work-items that the function allows, or nullopt if already
/// restricted.
std::optional<InputParameters> restrictToOneWorkitem(InputParameters parameters);

}  // namespace riptide::difftest
