// Checks attributes against the types of the parameters, arguments and results that they are on.
#pragma once

#include "frontend/source/global.h"

namespace riptide::source {

void validateFunctionAttributes(const Function& function);

/// Takes time proportional to the number of arguments, however many string attributes a shared list has.
void validateCallAttributes(const Operation& call);

}  // namespace riptide::source
