// Checks abstract arguments, calls and returns against their signatures.
#pragma once

#include "ir/function.h"

namespace riptide {

/// Takes any CFG. Throws a verifier error for the first violation.
void verifyAbstractCalls(const ir::Function& function);

}  // namespace riptide
