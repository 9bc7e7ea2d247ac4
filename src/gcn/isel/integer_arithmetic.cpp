// Emits integer addition and 64-bit multiplication, split into dwords where the target has no wider instruction.
#include "gcn/isel/integer_arithmetic.h"

#include "gcn/isel/alu_table.h"

namespace riptide::gcn::isel {

using enum isa::Op;
using ir::Type;

OperandRange emitAdd32(SelectionContext& ctx, bool onVectorUnit, OperandRange x, OperandRange y, bool subtracts) {
  if (!onVectorUnit) return ctx.emitSalu(subtracts ? s_sub_i32 : s_add_i32, {x, y});
  if (ctx.target.hasFeature(Feature::AddNoCarry))
    return ctx.emitValu(subtracts ? v_sub_nc_u32 : v_add_nc_u32, {x, y});
  return ctx.emitValu(subtracts ? v_sub_co_u32 : v_add_co_u32, {x, y});
}

OperandRange emitAdd64(SelectionContext& ctx, bool onVectorUnit, OperandRange x, OperandRange y, bool subtracts) {
  if (!onVectorUnit) {
    if (isa::isAvailable(s_add_nc_u64, ctx.target) && ctx.isEncodablePair(x) && ctx.isEncodablePair(y))
      return ctx.emitSalu(subtracts ? s_sub_nc_u64 : s_add_nc_u64, {x, y});
    OperandRange highs[] = {x[1], y[1]};
    ctx.legalizeScalarSources(highs);
    const OperandRange low = ctx.emitSalu(subtracts ? s_sub_u32 : s_add_u32, {x[0], y[0]});
    return ctx.concatRanges(low,
                            ctx.emitSalu(subtracts ? s_subb_u32 : s_addc_u32, {highs[0], highs[1]}, Inst::kGlued));
  }
  if (ctx.target.hasFeature(Feature::LshlAddU64) && !subtracts &&
      (ctx.isEncodablePair(x) || ctx.isEncodablePair(y)))
    return ctx.emitValu(v_lshl_add_u64, {x, ctx.makeConstant(0), y});
  const OperandRange low = ctx.createVirtualRegister(Bank::Vgpr);
  const OperandRange carry = ctx.createLaneMaskRegister();
  ctx.emitValuInst({.op = subtracts ? v_sub_co_u32 : v_add_co_u32, .form = isa::Form::E64}, {low, carry},
                   std::array{x[0], y[0]});
  return ctx.concatRanges(low, ctx.emitValu(subtracts ? v_sub_co_ci_u32 : v_add_co_ci_u32, {x[1], y[1], carry}));
}

OperandRange selectMultiply64(SelectionContext& ctx, Value value) {
  const Value a = ctx.ir.getOperand(value, 0);
  const Value b = ctx.ir.getOperand(value, 1);
  const OperandRange x = ctx.getRange(a);
  const OperandRange y = ctx.getRange(b);
  const bool onVectorUnit = ctx.ir[value].isOnVectorUnit();
  const bool isSigned = ctx.irBuilder.fitsSigned(a, 32) && ctx.irBuilder.fitsSigned(b, 32);
  const auto emitMultiply = [&](Op op, OperandRange p, OperandRange q) {
    const AluOpcodes& opcodes = getAluOpcodes(op, Type::B32);
    return onVectorUnit ? ctx.emitValu(opcodes.vector, {p, q}) : ctx.emitSalu(opcodes.scalar, {p, q});
  };
  OperandRange addend = ctx.ir.hasOpcode(value, Op::MulAdd) ? ctx.getOperandRange(value, 2) : OperandRange{};
  OperandRange product;
  if (onVectorUnit && isa::isAvailable(v_mad_u64_u32, ctx.target)) {
    product = ctx.emitValu(isSigned ? v_mad_i64_i32 : v_mad_u64_u32,
                           {x[0], y[0], addend ? addend : ctx.makeConstant(0, 2)});
    addend = {};
  } else {
    const OperandRange low = emitMultiply(Op::Mul, x[0], y[0]);
    product = ctx.concatRanges(low, emitMultiply(isSigned ? Op::MulHighS : Op::MulHighU, x[0], y[0]));
  }
  llvm::SmallVector<OperandRange, 2> terms;
  if (!isSigned && !ctx.irBuilder.fitsUnsigned(a, 32)) terms.push_back(emitMultiply(Op::Mul, x[1], y[0]));
  if (!isSigned && !ctx.irBuilder.fitsUnsigned(b, 32)) terms.push_back(emitMultiply(Op::Mul, x[0], y[1]));
  OperandRange high = product[1];
  if (terms.size() == 2 && onVectorUnit && isa::isAvailable(v_add3_u32, ctx.target))
    high = ctx.emitValu(v_add3_u32, {high, terms[0], terms[1]});
  else
    for (OperandRange term : terms) high = emitAdd32(ctx, onVectorUnit, high, term);
  product = ctx.concatRanges(product[0], high);
  return addend ? emitAdd64(ctx, onVectorUnit, product, addend) : product;
}

}  // namespace riptide::gcn::isel
