// Emits integer addition and 64-bit multiplication, split into dwords where the target has no wider instruction.
#pragma once

#include "gcn/isel/context.h"

namespace riptide::gcn::isel {

/// Emits `x + y`, or `x - y` if `subtracts` is set.
OperandRange emitAdd32(SelectionContext& ctx, bool onVectorUnit, OperandRange x, OperandRange y,
                       bool subtracts = false);

/// Like emitAdd32, for operands of two dwords.
OperandRange emitAdd64(SelectionContext& ctx, bool onVectorUnit, OperandRange x, OperandRange y,
                       bool subtracts = false);

/// Selects a 64-bit Mul or MulAdd: the full product of the low dwords, plus the cross terms not known to be zero.
OperandRange selectMultiply64(SelectionContext& ctx, Value value);

}  // namespace riptide::gcn::isel
