// Emits the SALU and VALU instructions for comparisons.
#pragma once

#include "gcn/isel/context.h"

namespace riptide::gcn::isel {

/// Sets SCC to the uniform `comparison`. Returns false if SCC holds the inverted result.
bool emitScalarCompare(SelectionContext& ctx, Value comparison);

/// Selects an ICmp, FCmp or FClass on the VALU, and returns its lane mask.
OperandRange selectVectorCompare(SelectionContext& ctx, Value value);

}  // namespace riptide::gcn::isel
