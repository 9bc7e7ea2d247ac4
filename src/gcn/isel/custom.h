// Custom selection of target instructions whose operands are tied, implicit or otherwise irregular.
#pragma once

#include <optional>

#include "gcn/isel/context.h"
#include "gcn/isel/descriptor_cache.h"
#include "gcn/isel/m0_tracker.h"

namespace riptide::gcn::isel {

/// Selects a target instruction with irregular operands. Returns nullopt if generic selection applies.
std::optional<OperandRange> selectCustom(SelectionContext& ctx, M0Tracker& m0, DescriptorCache& descriptors,
                                         Value value);

}  // namespace riptide::gcn::isel
