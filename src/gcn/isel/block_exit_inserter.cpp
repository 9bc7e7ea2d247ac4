// Inserts instructions into blocks that have already been selected.
#include "gcn/isel/block_exit_inserter.h"

namespace riptide::gcn::isel {

void BlockExitInserter::insertBeforeExit(BlockId finished, llvm::function_ref<void()> emitInsts) {
  const BlockId currentBlock = ctx_.getBlock();
  InstList& insts = ctx_.mir.blocks[finished];
  const auto size = std::ptrdiff_t(insts.size());
  ctx_.setBlock(finished);
  emitInsts();
  ctx_.setBlock(currentBlock);
  // The branch may read an SCC value defined before the exit sequence.
  const auto exit = insts.begin() + exitStart_[finished];
  if (exit != insts.begin() + size && (ctx_.mir[*exit].flags & Inst::kGlued))
    for (InstId id : std::span(insts).subspan(size)) ctx_.mir[id].flags |= Inst::kGlued;
  exitStart_[finished] += uint32_t(insts.end() - insts.begin() - size);
  std::rotate(exit, insts.begin() + size, insts.end());
}

}  // namespace riptide::gcn::isel
