// The dominator tree and loop info of a CFG in *canonical block order*, which optimize/block_ordering.cpp
// establishes:
//
// - Every edge is a forward edge, except one back edge from each loop's latch to its header.
// - A loop's blocks are contiguous, from header to latch. The preheader directly precedes the header and is its
//   only other predecessor.
// - The blocks that a block dominates within its own loop directly follow it.
//
// A loop is therefore a range of block ids, and each property is computed in one traversal.
#pragma once

#include "analysis/dominator_tree.h"

namespace riptide {

class CfgInfo : public DominatorTree {
 public:
  CfgInfo() = default;
  explicit CfgInfo(const Cfg& cfg);

  bool dominates(BlockId a, BlockId b) const {
    return nodes_[b].preorder - nodes_[a].preorder < nodes_[a].subtreeSize;
  }

  /// Returns the innermost loop of `block`. A loop is identified by its header, and kNoBlock is the function's top
  /// level.
  BlockId getLoop(BlockId block) const { return nodes_[block].loop; }
  BlockId getParentLoop(BlockId header) const { return getLoop(getPreheader(header)); }
  static BlockId getPreheader(BlockId header) { return header - 1; }
  BlockId getLatch(BlockId header) const { return nodes_[header].latch; }
  bool isHeader(BlockId block) const { return getLoop(block) == block; }
  bool isLatch(BlockId block) const { return getLoop(block) != kNoBlock && getLatch(getLoop(block)) == block; }
  bool loopContains(BlockId loop, BlockId block) const {
    return loop == kNoBlock || (loop <= block && block <= getLatch(loop));
  }
  unsigned getLoopDepth(BlockId block) const { return nodes_[block].depth; }
  BlockId getOutermostLoop(BlockId block) const { return nodes_[block].outermostLoop; }
  bool hasLoops() const { return hasLoops_; }

  /// Returns the nearest strict dominator of `block` that is in the same loop or in an enclosing one.
  BlockId findEnclosingDominator(BlockId block) const;
  /// Returns the nearest dominator of `block` whose innermost loop is `loop`. The header of `loop` must dominate
  /// `block`.
  BlockId findDominatorInLoop(BlockId loop, BlockId block) const;
  /// Returns a static estimate of the execution frequency of `block`: the assumed trip count to the power of its
  /// loop depth.
  uint32_t estimateFrequency(BlockId block) const {
    return 1U << kLog2TripCount * std::min(getLoopDepth(block), kMaxWeightedLoopDepth);
  }

 private:
  /// Each loop is assumed to run 8 iterations. A higher count favours inner loops over the code around them.
  static constexpr unsigned kLog2TripCount = 3;
  /// Deeper loops get no more weight, which leaves room in 32 bits for sums of frequencies.
  static constexpr unsigned kMaxWeightedLoopDepth = 6;

  struct Node {
    uint32_t preorder = 0;
    uint32_t subtreeSize = 1;
    BlockId loop = kNoBlock;
    BlockId outermostLoop = kNoBlock;
    BlockId latch = kNoBlock;
    uint32_t depth = 0;
  };

  std::vector<Node> nodes_;
  bool hasLoops_ = false;
};

}  // namespace riptide
