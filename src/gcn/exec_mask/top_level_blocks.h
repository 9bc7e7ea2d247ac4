// Finds the top-level blocks, which the whole wave executes exactly once: those outside loops that no edge
// bypasses.
#pragma once

#include <vector>

#include "gcn/mir/function.h"

namespace riptide::gcn {

/// Returns a flag per block. If `ignoresEarlyExits` is set, edges that lead straight to the exit block bypass
/// nothing.
inline std::vector<bool> findTopLevelBlocks(const Function& function, bool ignoresEarlyExits) {
  const Cfg& cfg = function.cfg;
  std::vector<bool> isExitOnly(cfg.size());
  isExitOnly.back() = ignoresEarlyExits;
  const auto isUndef = [&](InstId id) { return function[id].pseudo == Pseudo::Undef; };
  for (BlockId block = cfg.size() - 1; ignoresEarlyExits && block-- > 0;)
    isExitOnly[block] = cfg[block].succs.size() == 1 && isExitOnly[cfg[block].succs[0]] &&
                        std::ranges::all_of(function.blocks[block], isUndef);
  std::vector<bool> isTopLevel(cfg.size());
  for (BlockId block = 0, maxSuccessor = 0; block < cfg.size(); ++block) {
    const bool isLast = block + 1 == cfg.size();
    isTopLevel[block] =
        maxSuccessor <= block && function.cfgInfo.getLoop(block) == kNoBlock && (isLast || !isExitOnly[block]);
    for (BlockId succ : cfg[block].succs)
      if (!isExitOnly[succ]) maxSuccessor = std::max(maxSuccessor, succ);
  }
  return isTopLevel;
}

}  // namespace riptide::gcn
