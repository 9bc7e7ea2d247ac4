// Selects vector loads, stores and atomics on untyped memory.
#pragma once

#include "gcn/isel/addressing.h"
#include "gcn/isel/context.h"

namespace riptide::gcn::isel {

/// Selects a store or a load to VGPRs, split into accesses of legal sizes.
OperandRange selectLoadOrStore(SelectionContext& ctx, AddressSelector& addresses, Value value);

OperandRange selectAtomic(SelectionContext& ctx, AddressSelector& addresses, Value value);

}  // namespace riptide::gcn::isel
