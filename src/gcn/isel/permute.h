// Selects byte permutations: a pack or align instruction if one matches, else v_perm_b32, else shifts and masks.
#pragma once

#include "gcn/isel/context.h"

namespace riptide::gcn::isel {

/// Selects an Op::Permute.
OperandRange selectPermute(SelectionContext& ctx, Value value);

}  // namespace riptide::gcn::isel
