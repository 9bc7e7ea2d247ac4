// CFG transformations that keep phi operands consistent with predecessor lists.
#pragma once

#include "ir/builder.h"

namespace riptide::optimize {

/// Inserts an empty block on the edge from predecessor number `index` to `to`, and returns the new block.
BlockId splitEdge(ir::Function& function, BlockId to, unsigned index);

/// Redirects the predecessors of `to` that `predMask` selects through one new block, and returns that block.
BlockId splitPredecessors(ir::Builder& builder, BlockId to, const std::vector<bool>& predMask);

/// Removes the predecessors of `block` that `predMask` selects. The caller must update their successor lists.
void removePredecessors(ir::Function& function, BlockId block, const std::vector<bool>& predMask);

/// Moves the terminators of blocks to new blocks. Predecessor lists are updated in one batch at the end, because a
/// join may have thousands of predecessors to search.
class BlockSplitter {
 public:
  explicit BlockSplitter(ir::Function& function) : function_(function) {}

  /// Moves the condition and successors of `from` to a new block, and returns it. Neither block may be split again.
  BlockId moveSuccessors(BlockId from);
  /// Moves the first `count` successors of `from` to `to`, which has none. Neither block may be split again.
  void moveLeadingSuccessors(BlockId from, BlockId to, unsigned count);
  void updatePredecessors();

 private:
  ir::Function& function_;
  std::vector<BlockId> movedTo_;
};

/// Renumbers the blocks so that `order[i]` becomes block i, and deletes the blocks that are not in `order`. Does
/// not update Inst::block.
void permuteBlocks(ir::Function& function, const std::vector<BlockId>& order);

/// Returns a reverse postorder that preserves the existing order where possible, but prefers blocks numbered
/// `firstEdgeBlock` and above. The register allocator takes a join's assignment from its first predecessor, so that
/// edge needs no copies.
std::vector<BlockId> computeReversePostorder(const Cfg& cfg, BlockId firstEdgeBlock = kNoBlock);

/// Removes the unreachable blocks and renumbers the rest in reverse postorder.
void removeUnreachableBlocks(ir::Function& function);

}  // namespace riptide::optimize
