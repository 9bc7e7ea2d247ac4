// Selects branches, traps, and the copies of values that are live out of divergent loops.
#include "gcn/isel/control_flow.h"

#include "gcn/isel/lane_masks.h"

namespace riptide::gcn::isel {

using enum isa::Op;

void selectBranch(SelectionContext& ctx, ConditionSelector& conditions) {
  const BlockId currentBlock = ctx.getBlock();
  auto& succs = ctx.mir.cfg[currentBlock].succs;
  Value condition = ctx.ir.blocks[currentBlock].condition;
  ctx.setOrigin(condition);
  if (ctx.ir.hasOpcode(condition, Op::Xor) && ctx.ir.isConst(ctx.ir.getOperand(condition, 1), 1)) {
    condition = ctx.ir.getOperand(condition, 0);
    std::swap(succs[0], succs[1]);
  }

  if (ctx.uniformity.hasDivergentBranch(currentBlock)) {
    const OperandRange mask = ctx.ensureSgprs(ctx.getRange(condition));
    ctx.emitInst({.pseudo = Pseudo::Branch,
                  .flags = uint8_t(kBoundaryFlags | (isExactMask(ctx, condition) ? Inst::kExactMask : 0))},
                 {}, {mask});
  } else {
    if (!conditions.setScc(condition)) std::swap(succs[0], succs[1]);
    ctx.emitInst({.op = isa::Op::s_cbranch_scc1, .pseudo = Pseudo::Branch, .flags = kBoundaryFlags | Inst::kGlued},
                 {}, {});
  }
}

OperandRange selectTemporalCopy(SelectionContext& ctx, BlockExitInserter& exits, Value value) {
  const Value source = ctx.ir.getOperand(value, 0);
  if (ctx.ir[value].type != ir::Type::Bool) {
    llvm::SmallVector<OperandComponent, 4> dwords;
    for (unsigned i = 0; i < ctx.getValueDwordCount(value); ++i) {
      const OperandRange part = ctx.getRange(source)[i];
      dwords.push_back(
          ctx.getComponent(ctx.getComponent(part).kind == OperandKind::Sgpr ? ctx.ensureVgprs(part) : part));
    }
    return ctx.makeOperandRange(dwords);
  }
  const OperandRange mask = ctx.createMultiDefRegister(Bank::Sgpr, ctx.getValueDwordCount(value));
  exits.insertBeforeExit(CfgInfo::getPreheader(BlockId(ctx.ir[value].imm)), [&] { ctx.emitUndef(mask); });
  mergeLaneMask(ctx, mask, source);
  return mask;
}

void selectTrap(SelectionContext& ctx, Value value) {
  constexpr int32_t kAbortTrapId = 2, kDebuggerTrapId = 3;
  const bool isForDebugger = ctx.ir[value].imm != 0;
  const bool hasHandler = ctx.target.os == Os::Hsa && ctx.target.hasFeature(Feature::TrapHandler);
  if (!hasHandler) {
    if (!isForDebugger) ctx.emitInst({.op = s_endpgm, .flags = kBoundaryFlags}, {}, {});
    return;
  }
  const OperandRange queue =
      ctx.ir[value].operandCount != 0 ? ctx.ensureScalar(ctx.getOperandRange(value, 0)) : OperandRange{};
  ctx.emitInst(
      {.pseudo = Pseudo::Trap, .flags = kBoundaryFlags, .fields = {isForDebugger ? kDebuggerTrapId : kAbortTrapId}},
      {}, {queue});
}

}  // namespace riptide::gcn::isel
