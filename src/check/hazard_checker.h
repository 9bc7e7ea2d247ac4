// Finds the instruction pairs that violate a rule of hazard.h.
#pragma once

#include <vector>

#include "check/function.h"

namespace riptide::check {

void checkHazards(const Function& function, bool isKernel, std::vector<Finding>& findings);

}  // namespace riptide::check
