// A control-flow graph without block contents. Used for the IR, and for the logical and linear CFGs of machine
// code.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "llvm/ADT/SmallVector.h"

namespace riptide {

/// A block's index in layout order; passes compare these indices. Block 0 is the entry.
using BlockId = uint32_t;
inline constexpr BlockId kNoBlock = ~BlockId{0};

class Cfg {
 public:
  struct Node {
    llvm::SmallVector<BlockId, 2> preds;
    /// If there are two successors, `succs[0]` is taken when the condition is true.
    llvm::SmallVector<BlockId, 2> succs;
  };

  explicit Cfg(size_t blockCount = 0) : nodes_(blockCount) {}

  BlockId size() const { return BlockId(nodes_.size()); }
  Node& operator[](BlockId block) { return nodes_[block]; }
  const Node& operator[](BlockId block) const { return nodes_[block]; }

  void reserve(size_t blockCount) { nodes_.reserve(blockCount); }
  BlockId addBlock() {
    nodes_.emplace_back();
    return size() - 1;
  }
  void addEdge(BlockId from, BlockId to) {
    nodes_[from].succs.push_back(to);
    nodes_[to].preds.push_back(from);
  }
  /// Redirects the first edge from `from` to `oldSucc` to `newSucc`. The caller must update the predecessor lists.
  void replaceSuccessor(BlockId from, BlockId oldSucc, BlockId newSucc) {
    *std::ranges::find(nodes_[from].succs, oldSucc) = newSucc;
  }
  /// Returns, for each block with a single successor, its index in that successor's predecessor list, which is also
  /// its phi operand index.
  std::vector<uint32_t> computePredecessorIndices() const {
    std::vector<uint32_t> indices(size());
    for (const Node& node : nodes_)
      for (uint32_t i = 1; i < node.preds.size(); ++i) indices[node.preds[i]] = i;
    return indices;
  }

 private:
  std::vector<Node> nodes_;
};

}  // namespace riptide
