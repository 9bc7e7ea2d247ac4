// Chooses the insertion point of the phi copies of each edge, and emits them.
#include "gcn/isel/phi_elimination.h"

#include "gcn/isel/lane_masks.h"
#include "llvm/ADT/STLExtras.h"

namespace riptide::gcn::isel {
namespace {

/// Returns true if the phi copies of the empty block `edge` can be hoisted above the preceding divergent branch. A
/// non-empty block would need its own exec mask. Hoisting is safe because the other lanes overwrite the phi on
/// their own incoming edge.
bool canHoistPhiCopies(const SelectionContext& ctx, BlockId edge) {
  const Cfg::Node& node = ctx.ir.cfg[edge];
  return node.preds.size() == 1 && node.succs.size() == 1 && ctx.ir.blocks[edge].insts.empty() &&
         edge == node.preds[0] + 1 && ctx.uniformity.hasDivergentBranch(node.preds[0]) &&
         ctx.mir.cfgInfo.getLoop(edge) == ctx.mir.cfgInfo.getLoop(node.preds[0]) &&
         !ctx.mir.cfgInfo.isHeader(node.succs[0]);
}

/// Groups the destination phis into a tuple if the leading `copies` read one tuple in order and those phis are in
/// no tuple.
void groupPhisIntoTuple(SelectionContext& ctx, std::span<const std::pair<OperandRange, OperandRange>> copies) {
  const OperandComponent first = ctx.getComponent(copies[0].second);
  if (first.kind != ctx.getComponent(copies[0].first).kind || ctx.mir.vregs[first.getVreg()].tupleIndex != 0)
    return;
  llvm::SmallVector<OperandComponent, 16> phis;
  for (auto [member, copy] : llvm::zip(ctx.mir.getTupleMembers(ctx.mir.vregs[first.getVreg()].tuple), copies)) {
    if (ctx.getComponent(copy.second) != OperandComponent{member.index, first.kind} ||
        ctx.getComponent(copy.first).kind != first.kind ||
        ctx.mir.vregs[ctx.getComponent(copy.first).getVreg()].tuple)
      break;
    phis.push_back(ctx.getComponent(copy.first));
  }
  if (phis.size() > 1) ctx.createTuple(phis);
}

}  // namespace

void PhiEliminator::initializeScalarPhis() {
  const BlockId currentBlock = ctx_.getBlock();
  if (ctx_.ir.blocks[currentBlock].phis.empty() || ctx_.mir.cfgInfo.isHeader(currentBlock)) return;
  exits_.insertBeforeExit(ctx_.mir.cfgInfo.findEnclosingDominator(currentBlock), [&] {
    for (Value phi : ctx_.ir.blocks[currentBlock].phis)
      if (ctx_.getValueBank(phi) == Bank::Sgpr) ctx_.emitUndef(ctx_.getRange(phi));
  });
}

void PhiEliminator::emitOutgoingCopies() {
  const BlockId currentBlock = ctx_.getBlock();
  const size_t succCount = ctx_.ir.cfg[currentBlock].succs.size();
  if (succCount == 1) {
    const bool hasHoistedCopies = canHoistPhiCopies(ctx_, currentBlock);
    emitPhiCopies(currentBlock,
                  [&](Value incoming) { return !hasHoistedCopies || !shouldHoistCopy(currentBlock, incoming); });
  } else if (succCount == 2 && canHoistPhiCopies(ctx_, currentBlock + 1)) {
    emitPhiCopies(currentBlock + 1, [&](Value incoming) { return shouldHoistCopy(currentBlock + 1, incoming); });
  }
}

BlockId PhiEliminator::getLastUseBlock(Value queried) {
  if (!lastUse_.empty()) return lastUse_[queried];
  lastUse_.resize(ctx_.ir.getValueCount());
  for (BlockId id = 1; id < ctx_.ir.cfg.size(); ++id) {
    for (Value phi : ctx_.ir.blocks[id].phis)
      for (auto [operand, pred] : llvm::zip(ctx_.ir.getOperands(phi), ctx_.ir.cfg[id].preds))
        lastUse_[operand] = std::max(lastUse_[operand], pred);
    for (Value value : ctx_.ir.blocks[id].insts)
      for (Value operand : ctx_.ir.getOperands(value)) lastUse_[operand] = id;
  }
  return lastUse_[queried];
}

/// Returns true if the copy of `incoming` on `edge` belongs above the branch. A source that is live after the join
/// cannot be coalesced, so its copy costs the same there.
bool PhiEliminator::shouldHoistCopy(BlockId edge, Value incoming) {
  const BlockId join = ctx_.ir.cfg[edge].succs[0];
  return ctx_.isScalar(ctx_.getRange(incoming)) || getLastUseBlock(incoming) >= join ||
         !ctx_.mir.cfgInfo.loopContains(ctx_.mir.cfgInfo.getLoop(join), ctx_.ir[incoming].block);
}

void PhiEliminator::emitPhiCopies(BlockId pred, llvm::function_ref<bool(Value)> shouldCopy) {
  const BlockId succ = ctx_.ir.cfg[pred].succs[0];
  llvm::SmallVector<std::pair<OperandRange, OperandRange>, 16> copies;
  llvm::SmallVector<Value, 16> copyPhis;
  for (Value phi : ctx_.ir.blocks[succ].phis) {
    const Value incoming = ctx_.ir.getOperand(phi, edgeIndex_[pred]);
    if (incoming == phi || !shouldCopy(incoming)) continue;
    ctx_.setOrigin(phi);
    if (ctx_.ir[phi].type == ir::Type::Bool && ctx_.uniformity.entersDivergentJoin(pred)) {
      mergeLaneMask(ctx_, ctx_.getRange(phi), incoming);
      continue;
    }
    for (unsigned i = 0; i < ctx_.getValueDwordCount(phi); ++i) {
      OperandRange source = ctx_.getRange(incoming)[i];
      const OperandComponent dword = ctx_.getComponent(source);
      // The copies are sequential, so a loop phi that is the source of another phi is first copied to a temporary.
      const bool mayBeOverwritten =
          succ <= pred && isVirtualRegister(dword.kind) && ctx_.mir.vregs[dword.getVreg()].hasMultipleDefs;
      if (mayBeOverwritten) source = ctx_.createCopy(dword.kind, source);
      const Bank bank = ctx_.getValueBank(phi);
      if (bank != dword.kind &&
          (bank == Bank::Agpr ? dword.kind != OperandKind::Vgpr : bank == Bank::Sgpr && !ctx_.isScalar(source)))
        source = ctx_.createCopy(bank, source);
      copies.emplace_back(ctx_.getRange(phi)[i], source);
      copyPhis.push_back(phi);
    }
  }
  for (size_t i = 0; i < copies.size(); ++i) {
    groupPhisIntoTuple(ctx_, std::span(copies).subspan(i));
    ctx_.setOrigin(copyPhis[i]);
    ctx_.emitCopy(copies[i].first, copies[i].second);
  }
}

}  // namespace riptide::gcn::isel
