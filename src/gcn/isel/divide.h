// Selects correctly rounded division. v_div_scale scales the operands so that Newton-Raphson iteration cannot
// overflow or underflow, v_div_fmas performs the last step and undoes the scaling, and v_div_fixup handles zeros,
// infinities and NaNs.
#pragma once

#include "gcn/isel/context.h"

namespace riptide::gcn::isel {

/// Selects an FDiv of 32 or 64 bits.
OperandRange selectDivide(SelectionContext& ctx, Value value);

}  // namespace riptide::gcn::isel
