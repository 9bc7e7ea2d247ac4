// Memory-model legalisation: the cache policy bits of each access, and the waits, write-backs and invalidations
// around it.
//
// A release first writes back the caches that are not shared across its scope, and waits for all earlier accesses.
// An acquire waits for the access to complete, then invalidates those caches. A work-group shares the first-level
// cache unless its waves can run on different compute units.
#pragma once

#include "gcn/isel/context.h"

namespace riptide::gcn::isel {

/// Adds to `fields` the cache policy and scope bits of the access `value`.
void applyCachePolicy(const SelectionContext& ctx, Value value, isa::Fields& fields);

/// Emits the waits and write-backs that must precede the access `value`.
void emitLeadingFence(SelectionContext& ctx, Value value);

/// Emits the waits and invalidations that must follow the access `value`.
void emitTrailingFence(SelectionContext& ctx, Value value);

/// Selects an Op::Fence.
void selectFence(SelectionContext& ctx, Value value);

/// Selects a work-group barrier.
void selectBarrier(SelectionContext& ctx);

}  // namespace riptide::gcn::isel
