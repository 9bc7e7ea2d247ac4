// Partial control-flow linearisation of a CFG in canonical block order, after Moll and Hack (PLDI 2018).
//
// A wave executes one block at a time. After a divergent branch, the successors that are not executed next are
// *deferred*, and the wave always continues at the earliest block that any lane needs. Uniform branches are
// preserved. Unlike in the paper, loops are not made uniform first: the exit blocks of a loop stay deferred across
// its back edge.
//
// Uniformity analysis and exec-mask insertion both use this class, so their results are consistent.
#pragma once

#include <span>

#include "analysis/cfg_info.h"
#include "support/id.h"

namespace riptide {

class PartialLinearization {
 public:
  PartialLinearization(const Cfg& cfg, const CfgInfo& cfgInfo)
      : cfg_(cfg), cfgInfo_(cfgInfo), deferred_(cfg.size()) {}

  /// Starts an iteration, in which the caller calls `visitBlock` on all blocks in order. Repeat until
  /// `hasConverged`.
  void startIteration();
  bool hasConverged() const { return !changed_; }
  void visitBlock(BlockId block, bool divergentBranch);

  /// Returns the earliest block that may be deferred while the wave executes `block`, or kNoBlock.
  BlockId getFirstDeferred(BlockId block) const { return nodes_[deferred_[block]].block; }
  bool isDeferred(BlockId target, BlockId current) const {
    BlockList list = deferred_[current];
    while (nodes_[list].block < target) list = nodes_[list].tail;
    return nodes_[list].block == target;
  }
  /// Returns the blocks that may be deferred during `block` but not during `other`, in descending order.
  llvm::SmallVector<BlockId, 4> getDeferredDifference(BlockId block, BlockId other) const;

  /// Returns the block that the wave executes after `block` if the active lanes branch to `targets`.
  BlockId getLinearSuccessor(BlockId block, std::span<const BlockId> targets) const;
  /// Returns whether the loop at `header` has a divergent exit. Valid once its latch has been visited.
  bool isDivergentLoop(BlockId header) const {
    return nodes_[deferred_[cfgInfo_.getLatch(header)]].size >
           nodes_[deferred_[CfgInfo::getPreheader(header)]].size;
  }

 private:
  /// A persistent list of blocks in ascending order. Lists share their tails, so the cost does not grow with
  /// nesting depth.
  using BlockList = Id<struct LinkTag>;
  struct ListNode {
    BlockId block = kNoBlock;
    BlockList tail;
    uint32_t size = 0;
  };

  BlockList prependBlock(BlockId block, BlockList tail) {
    return nodes_.addElement({block, tail, nodes_[tail].size + 1});
  }
  BlockList computeUnion(BlockList a, BlockList b);
  void propagateDeferred(BlockId block, std::span<const BlockId> targets);

  const Cfg& cfg_;
  const CfgInfo& cfgInfo_;
  IdVector<BlockList, ListNode, 64> nodes_ = IdVector<BlockList, ListNode, 64>(1);
  llvm::SmallVector<BlockList, 32> deferred_;
  /// The deferred blocks that each latch propagates to its header.
  std::vector<std::pair<BlockId, BlockList>> backEdgeDeferred_;
  bool changed_ = true;
};

}  // namespace riptide
