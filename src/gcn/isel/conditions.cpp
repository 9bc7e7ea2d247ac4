// Selects the operations that read or write SCC, and reuses its contents between them.
#include "gcn/isel/conditions.h"

#include "gcn/isel/compare.h"
#include "gcn/isel/lane_masks.h"
#include "gcn/isel/modifiers.h"
#include "llvm/ADT/STLExtras.h"

namespace riptide::gcn::isel {

using enum isa::Op;

OperandRange ConditionSelector::selectCompare(Value value) {
  if (ctx_.ir[value].isOnVectorUnit()) return selectVectorCompare(ctx_, value);
  const bool isTrue = emitScalarCompare(ctx_, value);
  const OperandRange mask = ctx_.createLaneMaskRegister();
  const OperandRange ifSet = ctx_.makeConstant(isTrue ? ~uint64_t{0} : 0, mask.dwordCount);
  ctx_.emitLaneMaskOp(s_cselect_b32, {mask},
                      {ifSet, ctx_.makeConstant(~ctx_.getConstantValue(ifSet), mask.dwordCount)})
      .flags |= Inst::kGlued;
  recordScc(value, isTrue);
  return mask;
}

OperandRange ConditionSelector::selectMaskLogic(Value value) {
  const ir::Inst& inst = ctx_.ir[value];
  const auto isNot = [&](Value x) {
    return ctx_.ir.hasOpcode(x, Op::Xor) && ctx_.ir.isConst(ctx_.ir.getOperand(x, 1), 1);
  };
  Value x = ctx_.ir.getOperand(value, 0);
  Value y = ctx_.ir.getOperand(value, 1);
  if (isNot(x)) std::swap(x, y);
  const bool inverts = isNot(y) && !ctx_.ir.isConst(x);
  const isa::Op op = inst.op == Op::And  ? (inverts ? s_and_not1_b32 : s_and_b32)
                     : inst.op == Op::Or ? (inverts ? s_or_not1_b32 : s_or_b32)
                                         : (inverts ? s_xnor_b32 : s_xor_b32);
  const OperandRange mask =
      ctx_.emitSalu(getLaneMaskOpcode(op, ctx_.target),
                    {ctx_.getRange(x), inverts ? ctx_.getOperandRange(y, 0) : ctx_.getRange(y)});
  ctx_.mir.vregs[ctx_.getComponent(mask).getVreg()].isLaneMask = true;
  if (!inst.isDivergent() && (!inst.isOnVectorUnit() || isExactMask(ctx_, value))) recordScc(value, true);
  return mask;
}

OperandRange ConditionSelector::selectConditionalMove(Value value) {
  const Value condition = ctx_.ir.getOperand(value, 0);
  if (!ctx_.ir[value].isOnVectorUnit()) {
    OperandRange sources[] = {ctx_.getOperandRange(value, 1), ctx_.getOperandRange(value, 2)};
    ctx_.legalizeScalarSources(sources);
    const bool isTrue = setScc(condition);
    if (!isTrue) std::swap(sources[0], sources[1]);
    const OperandRange result = ctx_.createVirtualRegister(Bank::Sgpr, ctx_.getValueDwordCount(value));
    ctx_.emitInst({.op = result.dwordCount == 1 ? s_cselect_b32 : s_cselect_b64, .flags = Inst::kGlued},
                  {&result, 1}, sources);
    recordScc(condition, isTrue);
    return result;
  }
  if (ctx_.getValueDwordCount(value) == 1)
    return ctx_.emitValu(v_cndmask_b32, {selectSource(ctx_, v_cndmask_b32, 0, ctx_.ir.getOperand(value, 2)),
                                         selectSource(ctx_, v_cndmask_b32, 1, ctx_.ir.getOperand(value, 1)),
                                         ctx_.getRange(condition)});
  const auto emitHalf = [&](unsigned i) {
    return ctx_.emitValu(v_cndmask_b32, {ctx_.getOperandRange(value, 2)[i], ctx_.getOperandRange(value, 1)[i],
                                         ctx_.getRange(condition)});
  };
  const OperandRange low = emitHalf(0);
  return ctx_.concatRanges(low, emitHalf(1));
}

bool ConditionSelector::setScc(Value condition) {
  if (tryReuseScc(condition)) return scc_.isTrue;
  // Repeating a comparison with a constant keeps no more registers live than its mask would.
  const ir::Inst& inst = ctx_.ir[condition];
  if (inst.op == Op::ICmp && !inst.isOnVectorUnit() &&
      (inst.block == ctx_.getBlock() || (ctx_.ir.isConst(ctx_.ir.getOperand(condition, 1)) &&
                                         ctx_.ir[ctx_.ir.getOperand(condition, 1)].type == ir::Type::B32)))
    return emitScalarCompare(ctx_, condition);
  ctx_.emitSalu(getLaneMaskOpcode(s_and_b32, ctx_.target), {ctx_.getRange(condition), ctx_.makeExecOperand()});
  return true;
}

/// Records that the last instruction left `condition` in SCC, or its inverse if `isTrue` is false.
void ConditionSelector::recordScc(Value condition, bool isTrue) {
  scc_ = {condition, isTrue, ctx_.mir.blocks[ctx_.getBlock()].size(), ctx_.getBlock()};
}

/// Returns true if SCC still holds `condition`. Copies do not clobber SCC, so it stays live across the constant
/// copies for a select, which are then glued.
bool ConditionSelector::tryReuseScc(Value condition) {
  // More copies save more repeated comparisons, but lengthen the glued sequence that constrains the scheduler.
  constexpr size_t kMaxCopyCount = 4;
  const InstList& insts = ctx_.mir.blocks[ctx_.getBlock()];
  if (scc_.condition != condition || scc_.block != ctx_.getBlock() || insts.size() - scc_.position > kMaxCopyCount)
    return false;
  const auto laterInsts = std::span(insts).subspan(scc_.position);
  const auto isScalarConstant = [&](InstId id) {
    return ctx_.mir[id].pseudo == Pseudo::Copy && ctx_.mir.getDefs(ctx_.mir[id])[0].kind == Bank::Sgpr &&
           !(ctx_.mir[id].flags & Inst::kSchedulingBoundary);
  };
  if (!llvm::all_of(laterInsts, isScalarConstant)) return false;
  for (InstId id : laterInsts) ctx_.mir[id].flags |= Inst::kGlued;
  return true;
}

}  // namespace riptide::gcn::isel
