// The number of uses of each IR value. Dead code elimination computes the counts.
#pragma once

#include "ir/function.h"

namespace riptide {

using UseCounts = IdVector<ir::Value, uint32_t>;

}  // namespace riptide
