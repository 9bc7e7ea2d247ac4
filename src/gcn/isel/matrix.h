// Selects matrix multiply-accumulate instructions.
#pragma once

#include "gcn/isel/context.h"

namespace riptide::gcn::isel {

/// Selects an MFMA or WMMA. The result must either coincide exactly with the accumulator or be disjoint from all
/// sources.
OperandRange selectMatrix(SelectionContext& ctx, Value value, Inst inst, std::span<OperandRange> sources,
                          OperandRange old);

/// Selects an MFMA whose last two sources are scale factors.
OperandRange selectScaledMatrix(SelectionContext& ctx, Value value);

}  // namespace riptide::gcn::isel
