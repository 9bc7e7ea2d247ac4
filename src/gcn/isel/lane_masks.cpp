// Operations on lane masks that depend on exec.
#include "gcn/isel/lane_masks.h"

namespace riptide::gcn::isel {

using enum isa::Op;

bool isExactMask(const SelectionContext& ctx, Value condition) {
  if (ctx.ir.attributes.changesExecMode) return false;
  const auto isLocalVectorCompare = [&](Value value) {
    const ir::Inst& inst = ctx.ir[value];
    return inst.block == ctx.getBlock() && inst.isOnVectorUnit() &&
           (inst.op == Op::ICmp || inst.op == Op::FCmp || inst.op == Op::FClass);
  };
  const std::span<const Value> operands = ctx.ir.getOperands(condition);
  if (ctx.ir.hasOpcode(condition, Op::And)) return std::ranges::any_of(operands, isLocalVectorCompare);
  return ctx.ir.hasOpcode(condition, Op::Or) ? std::ranges::all_of(operands, isLocalVectorCompare)
                                             : isLocalVectorCompare(condition);
}

void mergeLaneMask(SelectionContext& ctx, OperandRange destination, Value source) {
  if (ctx.ir.hasOpcode(source, Op::Undef)) return;
  if (ctx.ir.isConst(source, 1)) {
    ctx.emitLaneMaskOp(isa::Op::s_or_b32, {destination}, {destination, ctx.makeExecOperand()});
    return;
  }
  if (ctx.ir.isConst(source)) {
    ctx.emitLaneMaskOp(isa::Op::s_and_not1_b32, {destination}, {destination, ctx.makeExecOperand()});
    return;
  }
  const OperandRange activeBits = isExactMask(ctx, source)
                                      ? ctx.getRange(source)
                                      : ctx.emitSalu(getLaneMaskOpcode(isa::Op::s_and_b32, ctx.target),
                                                     {ctx.getRange(source), ctx.makeExecOperand()});
  const OperandRange inactiveBits =
      ctx.emitSalu(getLaneMaskOpcode(isa::Op::s_and_not1_b32, ctx.target), {destination, ctx.makeExecOperand()});
  ctx.emitLaneMaskOp(isa::Op::s_or_b32, {destination}, {inactiveBits, ctx.ensureSgprs(activeBits)});
}

OperandRange selectBallot(SelectionContext& ctx, Value value) {
  const Value condition = ctx.ir.getOperand(value, 0);
  return isExactMask(ctx, condition) ? ctx.getRange(condition)
                                     : ctx.emitSalu(getLaneMaskOpcode(s_and_b32, ctx.target),
                                                    {ctx.getRange(condition), ctx.makeExecOperand()});
}

}  // namespace riptide::gcn::isel
