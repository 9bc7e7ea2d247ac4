// Selects reads and writes of named physical registers.
#pragma once

#include "gcn/isel/context.h"
#include "gcn/isel/entry.h"

namespace riptide::gcn::isel {

/// Selects a read of the physical register whose code is the immediate of `value`.
OperandRange selectReadRegister(SelectionContext& ctx, const FrameRegisters& frame, Value value);

/// Selects a write of the physical register whose code is the immediate of `value`.
void selectWriteRegister(SelectionContext& ctx, const FrameRegisters& frame, Value value);

/// Selects the high dword of the flat address at which LDS or scratch memory is mapped.
OperandRange selectAperture(SelectionContext& ctx, Value value);

}  // namespace riptide::gcn::isel
