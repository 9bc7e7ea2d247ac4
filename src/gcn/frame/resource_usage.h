// Computes the resource usage of each function together with its callees.
#pragma once

#include <span>

#include "object/module.h"

namespace riptide::gcn {

struct CallInfo {
  std::vector<uint32_t> callees;              // symbol indices, or ir::kIndirect
  object::ResourceUsage externalCalleeUsage;  // assumed for callees in other modules
  bool hasTailCallFallback = false;           // a guarded tail call falls back to an ordinary call
};

/// Merges the resource usage of each function's transitive callees into its own. `calls` is indexed like
/// `module.functions`.
void propagateResourceUsage(object::Module& module, std::span<const CallInfo> calls);

}  // namespace riptide::gcn
