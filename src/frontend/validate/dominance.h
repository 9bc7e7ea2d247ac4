// The predecessors and the dominance relation of a Body, whose CFG may be irreducible.
#pragma once

#include "frontend/source/body.h"

namespace riptide::source {

class PredecessorLists {
 public:
  explicit PredecessorLists(const Body& body);

  /// Returns the source of each edge to `block`, including repeated edges and those from unreachable blocks.
  llvm::ArrayRef<uint32_t> getPredecessors(uint32_t block) const {
    return {sources_.data() + offsets_[block], sources_.data() + offsets_[block + 1]};
  }

 private:
  llvm::SmallVector<uint32_t, 32> offsets_;  // for each block, an index into `sources_`
  llvm::SmallVector<uint32_t, 32> sources_;
};

/// Takes O(E log V) time to build, and constant time for a query.
class Dominance {
 public:
  Dominance(const Body& body, const PredecessorLists& predecessors);

  bool isReachable(uint32_t block) const { return subtrees_[block].size != 0; }
  /// `block` must be reachable. A block dominates itself.
  bool dominates(uint32_t dominator, uint32_t block) const {
    return subtrees_[block].begin - subtrees_[dominator].begin < subtrees_[dominator].size;
  }

 private:
  /// A range in a preorder of the dominator tree.
  struct Subtree {
    uint32_t begin = 0;
    uint32_t size = 0;
  };

  llvm::SmallVector<Subtree, 32> subtrees_;  // indexed by block
};

}  // namespace riptide::source
