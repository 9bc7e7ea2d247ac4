// Selects matrix multiply-accumulate instructions.
#include "gcn/isel/matrix.h"

namespace riptide::gcn::isel {

using ir::TargetInstInfo;

OperandRange selectMatrix(SelectionContext& ctx, Value value, Inst inst, std::span<OperandRange> sources,
                          OperandRange old) {
  const OperandRange result = ctx.createVirtualRegister(ctx.getValueBank(value), ctx.getValueDwordCount(value));
  if (!old) {
    OperandRange& addend = sources[2];
    const std::span<const OperandComponent> dwords = ctx.getComponents(addend);
    const bool isZero = std::ranges::all_of(
        dwords, [](OperandComponent dword) { return dword == OperandComponent{0, OperandKind::Constant}; });
    if (isZero && !ctx.target.hasFeature(Feature::MfmaInlineLiteralBug))
      addend.flags = Operand::kEarlyClobber;  // any flag exempts the operand from legalisation
    else
      addend = ctx.ensureBank(ctx.getValueBank(value), addend)
                   .withModifiers(addend.modifiers)
                   .withFlags(Operand::kTiedOrDisjoint);
  }
  for (OperandRange& factor : sources.first(2)) factor = ctx.ensureVgprs(factor);
  ctx.emitValuInst(inst, {result.withFlags(Operand::kEarlyClobber)}, sources, old);
  return result;
}

OperandRange selectScaledMatrix(SelectionContext& ctx, Value value) {
  const TargetInstInfo targetOp = TargetInstInfo::fromImmediate(ctx.ir[value].imm);
  OperandRange sources[] = {ctx.getOperandRange(value, 0), ctx.getOperandRange(value, 1),
                            ctx.getOperandRange(value, 2), ctx.ensureVgprs(ctx.getOperandRange(value, 3)),
                            ctx.ensureVgprs(ctx.getOperandRange(value, 4))};
  return selectMatrix(
      ctx, value, {.op = targetOp.op, .form = targetOp.form, .fields = {.control = targetOp.payload}}, sources, {});
}

}  // namespace riptide::gcn::isel
