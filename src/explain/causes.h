// Explains why a value is divergent, or why a uniform value is in a VGPR.
//
// The analyses store only a flag per value. A breadth-first search from the sources of that flag gives every other
// value its shortest cause chain.
#pragma once

#include "analysis/uniformity.h"

namespace riptide::explain {

struct Cause {
  const char* reason = nullptr;  // a predicate phrase whose subject is the value
  ir::Value next;                // null at the end of a chain
};

IdVector<ir::Value, Cause> findCauses(const ir::Function& function, const CfgInfo& cfgInfo,
                                      const UniformityInfo& uniformity);

/// Returns whether a successor of `block` is outside its innermost loop.
bool exitsLoop(const Cfg& cfg, const CfgInfo& cfgInfo, BlockId block);

}  // namespace riptide::explain
