#include "analysis/loop_forest.h"

#include <numeric>

#include "llvm/ADT/STLExtras.h"

namespace riptide {

/// Traverses the CFG backwards from each latch, inner loops first, and collapses each loop into its header by
/// union-find.
bool findLoops(const Cfg& cfg, LoopForest& forest) {
  forest.innermostLoop.assign(cfg.size(), kNoBlock);
  forest.parent.assign(cfg.size(), kNoBlock);
  std::vector<BlockId> representative(cfg.size());
  std::iota(representative.begin(), representative.end(), 0);
  std::vector<BlockId> worklist;
  for (BlockId header = cfg.size(); header-- > 1;) {
    for (BlockId pred : cfg[header].preds)
      if (pred >= header) worklist.push_back(pred);
    if (!worklist.empty()) forest.innermostLoop[header] = header;
    while (!worklist.empty()) {
      BlockId block = worklist.back();
      worklist.pop_back();
      while (representative[block] != block) block = representative[block] = representative[representative[block]];
      if (block == header) continue;
      if (block < header) return false;
      representative[block] = header;
      (forest.innermostLoop[block] == block ? forest.parent : forest.innermostLoop)[block] = header;
      llvm::append_range(worklist, cfg[block].preds);
    }
  }
  return true;
}

}  // namespace riptide
