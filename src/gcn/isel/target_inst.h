// Selects IR operations that name a target instruction whose operands follow the ISA table.
#pragma once

#include "gcn/isel/context.h"
#include "gcn/isel/descriptor_cache.h"
#include "gcn/isel/m0_tracker.h"

namespace riptide::gcn::isel {

/// Selects a TargetInst, ConvergentTargetInst or SideEffectTargetInst.
OperandRange selectTargetInst(SelectionContext& ctx, M0Tracker& m0, DescriptorCache& descriptors, Value value);

}  // namespace riptide::gcn::isel
