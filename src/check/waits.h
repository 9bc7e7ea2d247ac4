// Finds uses of registers whose memory operation has not been waited for.
#pragma once

#include <vector>

#include "check/function.h"

namespace riptide::check {

void checkWaits(const Function& function, bool isKernel, std::vector<Finding>& findings);

}  // namespace riptide::check
