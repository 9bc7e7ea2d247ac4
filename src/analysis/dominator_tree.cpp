#include "analysis/dominator_tree.h"

namespace riptide {

DominatorTree::DominatorTree(const Cfg& cfg) : nodes_(cfg.size()) {
  for (BlockId block = 1; block < cfg.size(); ++block) {
    // The common dominator of all predecessors is the highest among those of adjacent pairs. Adjacent predecessors
    // tend to be close in the tree, so those queries are cheap.
    BlockId parent = kNoBlock, previous = kNoBlock;
    for (BlockId pred : cfg[block].preds) {
      if (pred >= block) continue;
      parent = previous == kNoBlock ? pred : std::min(parent, findCommonDominator(previous, pred));
      previous = pred;
    }
    if (parent == kNoBlock) parent = 0;
    const Node& parentNode = nodes_[parent];
    const Node& jumpNode = nodes_[parentNode.jumpPointer];
    const bool areJumpsEqual =
        parentNode.depth - jumpNode.depth == jumpNode.depth - nodes_[jumpNode.jumpPointer].depth;
    nodes_[block] = {parent, areJumpsEqual ? jumpNode.jumpPointer : parent, parentNode.depth + 1};
  }
}

BlockId DominatorTree::findCommonDominator(BlockId a, BlockId b) const {
  if (nodes_[a].depth < nodes_[b].depth) std::swap(a, b);
  a = findHighestAncestor(a, [&](BlockId ancestor) { return nodes_[ancestor].depth >= nodes_[b].depth; });
  while (a != b) {
    const auto step = nodes_[a].jumpPointer != nodes_[b].jumpPointer ? &Node::jumpPointer : &Node::idom;
    a = nodes_[a].*step;
    b = nodes_[b].*step;
  }
  return a;
}

}  // namespace riptide
