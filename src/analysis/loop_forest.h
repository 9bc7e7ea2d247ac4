// The loop nesting forest of a CFG that is in reverse postorder, but not yet in canonical block order.
#pragma once

#include "ir/cfg.h"

namespace riptide {

struct LoopForest {
  std::vector<BlockId> innermostLoop;  // the header of each block's innermost loop; a header maps to itself
  std::vector<BlockId> parent;

  /// Returns the innermost loop that contains `block` and whose header is not `block`.
  BlockId getEnclosingLoop(BlockId block) const {
    return innermostLoop[block] == block ? parent[block] : innermostLoop[block];
  }
};

/// Fills `forest`. Returns false if `cfg` is irreducible.
bool findLoops(const Cfg& cfg, LoopForest& forest);

}  // namespace riptide
