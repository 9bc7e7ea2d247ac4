// Operations on lane masks that depend on exec. The bit of an inactive lane is in general undefined.
#pragma once

#include "gcn/isel/context.h"

namespace riptide::gcn::isel {

/// Returns true if `condition` is known to be 0 in inactive lanes. A VALU comparison writes 0 for those lanes, and
/// exec is constant within a block.
bool isExactMask(const SelectionContext& ctx, Value condition);

/// Replaces the bits of the active lanes in `destination` with those of the Bool `source`.
void mergeLaneMask(SelectionContext& ctx, OperandRange destination, Value source);

/// Returns the lane mask of the operand of `value`, with the bits of inactive lanes cleared.
OperandRange selectBallot(SelectionContext& ctx, Value value);

}  // namespace riptide::gcn::isel
