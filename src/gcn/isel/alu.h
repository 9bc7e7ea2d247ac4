// Selects the ALU operations that the opcode table maps to one instruction for each dword.
#pragma once

#include "gcn/isel/context.h"

namespace riptide::gcn::isel {

/// Selects an integer or floating-point operation that has no selection function of its own.
OperandRange selectAlu(SelectionContext& ctx, Value value);

/// Selects `value` on the SALU, or on the VALU with a copy back if there is no scalar opcode.
OperandRange selectScalarAlu(SelectionContext& ctx, Value value);

/// Selects an FNeg or FAbs for the users that do not fold it into a source modifier.
OperandRange selectNegOrAbs(SelectionContext& ctx, Value value);

}  // namespace riptide::gcn::isel
