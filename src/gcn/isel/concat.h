// Selects the concatenation of dwords into a wider value.
#pragma once

#include "gcn/isel/context.h"

namespace riptide::gcn::isel {

/// Selects a Concat. It emits no copies: an instruction that needs a tuple forms it when its operands are
/// legalised.
OperandRange selectConcat(SelectionContext& ctx, Value value);

}  // namespace riptide::gcn::isel
