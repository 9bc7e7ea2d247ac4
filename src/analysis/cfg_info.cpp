#include "analysis/cfg_info.h"

#include "support/error.h"

namespace riptide {

/// Deeper nests are rejected, to bound the passes whose time per block is proportional to the loop depth.
constexpr uint32_t kMaxLoopDepth = 250;

CfgInfo::CfgInfo(const Cfg& cfg) : DominatorTree(cfg), nodes_(cfg.size()) {
  for (BlockId block = cfg.size(); block-- > 1;) nodes_[getIdom(block)].subtreeSize += nodes_[block].subtreeSize;

  std::vector<uint32_t> nextChild(cfg.size(), 1);
  BlockId loop = kNoBlock;
  for (BlockId block = 1; block < cfg.size(); ++block) {
    Node& node = nodes_[block];
    node.preorder = nextChild[getIdom(block)];
    nextChild[getIdom(block)] += node.subtreeSize;
    nextChild[block] = node.preorder + 1;

    while (!loopContains(loop, block)) loop = getParentLoop(loop);
    if (loop != kNoBlock) {
      node.depth = getLoopDepth(loop);
      node.outermostLoop = getOutermostLoop(loop);
    }
    for (BlockId pred : cfg[block].preds) {
      if (pred < block) continue;
      if (loop == kNoBlock) node.outermostLoop = block;
      loop = block;
      node.latch = pred;
      if (++node.depth > kMaxLoopDepth)
        throw Unsupported("loops nested more than " + std::to_string(kMaxLoopDepth) + " deep");
      hasLoops_ = true;
    }
    node.loop = loop;
  }
}

BlockId CfgInfo::findEnclosingDominator(BlockId block) const {
  BlockId dominator = getIdom(block);
  while (!loopContains(getLoop(dominator), block)) dominator = getPreheader(getLoop(dominator));
  return dominator;
}

BlockId CfgInfo::findDominatorInLoop(BlockId loop, BlockId block) const {
  if (!loopContains(loop, block)) block = getIdom(findEarliestDominator(block, getLatch(loop) + 1));
  while (getLoop(block) != loop) block = getPreheader(getLoop(block));
  return block;
}

}  // namespace riptide
