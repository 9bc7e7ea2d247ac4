// Inserts instructions into blocks that have already been selected. They must precede the block's exit sequence:
// its phi copies and its branch.
#pragma once

#include "gcn/isel/context.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace riptide::gcn::isel {

class BlockExitInserter {
 public:
  explicit BlockExitInserter(SelectionContext& ctx) : ctx_(ctx), exitStart_(ctx.ir.cfg.size()) {}

  /// Records that the exit sequence of the current block starts at the next instruction.
  void markExitStart() { exitStart_[ctx_.getBlock()] = uint32_t(ctx_.mir.blocks[ctx_.getBlock()].size()); }
  /// Calls `emitInsts` to insert instructions before the exit sequence of the already selected block `finished`.
  /// Those instructions must not clobber SCC.
  void insertBeforeExit(BlockId finished, llvm::function_ref<void()> emitInsts);

 private:
  SelectionContext& ctx_;
  std::vector<uint32_t> exitStart_;  // per selected block, the index of its first phi copy or branch
};

}  // namespace riptide::gcn::isel
