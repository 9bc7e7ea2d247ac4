// Dead code elimination for the SSA IR.
#pragma once

#include "analysis/use_counts.h"
#include "ir/function.h"

namespace riptide::optimize {

/// Removes the instructions, including phi cycles, on which no side effect or branch depends. Returns the use
/// counts of the remaining values.
UseCounts eliminateDeadCode(ir::Function& function);

}  // namespace riptide::optimize
