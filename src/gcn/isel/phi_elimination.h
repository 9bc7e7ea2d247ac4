// Lowers phis to copies at the end of their predecessors.
//
// A VGPR copy writes only the active lanes, which are the lanes that take the edge. A lane mask must be merged
// explicitly under exec wherever it may already hold the bits of other lanes.
#pragma once

#include "gcn/isel/block_exit_inserter.h"
#include "gcn/isel/context.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace riptide::gcn::isel {

class PhiEliminator {
 public:
  PhiEliminator(SelectionContext& ctx, BlockExitInserter& exits)
      : ctx_(ctx), exits_(exits), edgeIndex_(ctx.ir.cfg.computePredecessorIndices()) {}

  /// Defines the SGPR phis of the current block as undefined in its nearest dominator in the same or an enclosing
  /// loop. The linear CFG has paths to a join that no lane takes, along which the SGPR would otherwise be live.
  void initializeScalarPhis();
  /// Emits the phi copies at the end of the current block: those of its only outgoing edge, or those hoisted above
  /// its branch.
  void emitOutgoingCopies();

 private:
  BlockId getLastUseBlock(Value queried);
  bool shouldHoistCopy(BlockId edge, Value incoming);
  void emitPhiCopies(BlockId pred, llvm::function_ref<bool(Value)> shouldCopy);

  SelectionContext& ctx_;
  BlockExitInserter& exits_;
  std::vector<uint32_t> edgeIndex_;   // per block, its index among the predecessors of its successor
  IdVector<Value, BlockId> lastUse_;  // computed on the first query
};

}  // namespace riptide::gcn::isel
