// The dominator tree of a reducible CFG whose blocks are numbered in a topological order of its forward edges.
//
// Each node stores its immediate dominator and one jump pointer to a higher ancestor. The jump pointers follow the
// skew-binary scheme (Myers, 1983), so an ancestor search takes logarithmic time even in a long chain of ifs.
#pragma once

#include "ir/cfg.h"

namespace riptide {

class DominatorTree {
 public:
  DominatorTree() = default;
  explicit DominatorTree(const Cfg& cfg);

  BlockId getBlockCount() const { return BlockId(nodes_.size()); }
  BlockId getIdom(BlockId block) const { return nodes_[block].idom; }
  BlockId findCommonDominator(BlockId a, BlockId b) const;
  /// Returns the lowest-numbered dominator of `block`, including `block` itself, whose id is at least `first`.
  BlockId findEarliestDominator(BlockId block, BlockId first) const {
    return findHighestAncestor(block, [&](BlockId ancestor) { return ancestor >= first; });
  }

 private:
  struct Node {
    BlockId idom = 0;
    BlockId jumpPointer = 0;
    uint32_t depth = 0;
  };

  template <typename Predicate>
  BlockId findHighestAncestor(BlockId block, Predicate isEligible) const {
    while (block != 0 && isEligible(getIdom(block)))
      block = isEligible(nodes_[block].jumpPointer) ? nodes_[block].jumpPointer : getIdom(block);
    return block;
  }

  std::vector<Node> nodes_;
};

}  // namespace riptide
