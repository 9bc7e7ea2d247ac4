// Selects image accesses and typed-buffer accesses.
#pragma once

#include "gcn/isel/addressing.h"
#include "gcn/isel/context.h"
#include "gcn/isel/descriptor_cache.h"

namespace riptide::gcn::isel {

/// Selects a load, store or atomic whose memory operand has an ir::FormattedAccess.
OperandRange selectFormattedAccess(SelectionContext& ctx, DescriptorCache& descriptors, AddressSelector& addresses,
                                   Value value);

}  // namespace riptide::gcn::isel
