// Finds instructions that are illegal, or that a processor executes incorrectly regardless of context.
#pragma once

#include "check/function.h"

namespace riptide::check {

void checkRestrictions(const Function& function, std::vector<Finding>& findings);

}  // namespace riptide::check
