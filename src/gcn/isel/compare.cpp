// Emits the SALU and VALU instructions for comparisons.
#include "gcn/isel/compare.h"

#include "gcn/isel/alu.h"
#include "gcn/isel/alu_table.h"
#include "gcn/isel/modifiers.h"

namespace riptide::gcn::isel {
namespace {

using enum isa::Op;

/// Emits a 64-bit relational comparison as a subtraction whose borrow is in SCC, because the SALU has no such
/// comparison. Returns false if SCC holds the inverted result.
bool emitScalarCompare64(SelectionContext& ctx, ir::Comparison predicate, OperandRange x, OperandRange y) {
  constexpr uint32_t kSign = 1U << 31;
  const bool isStrict = !(predicate.outcomes & ir::outcome::kEqual);
  if (bool(predicate.outcomes & ir::outcome::kGreater) == isStrict) std::swap(x, y);
  OperandRange highs[] = {x[1], y[1]};
  for (OperandRange& high : highs)
    if (predicate.isSigned)
      high = ctx.isConstant(high) ? ctx.makeConstant(ctx.getComponent(high).value ^ kSign)
                                  : ctx.emitSalu(s_xor_b32, {high, ctx.makeConstant(kSign)});
  ctx.legalizeScalarSources(highs);
  ctx.emitSalu(s_sub_u32, {x[0], y[0]});
  ctx.emitSalu(s_subb_u32, {highs[0], highs[1]}, Inst::kGlued);
  return isStrict;
}

/// Selects a 16-bit comparison if that removes an extension on a target without SDWA; otherwise returns an empty
/// range.
OperandRange selectCompare16(SelectionContext& ctx, Value value) {
  // The unsigned and signed opcodes, indexed by the set of outcomes minus 1.
  static constexpr std::pair<isa::Op, isa::Op> kOps[] = {
      {v_cmp_eq_u16, v_cmp_eq_u16}, {v_cmp_gt_u16, v_cmp_gt_i16}, {v_cmp_ge_u16, v_cmp_ge_i16},
      {v_cmp_lt_u16, v_cmp_lt_i16}, {v_cmp_le_u16, v_cmp_le_i16}, {v_cmp_ne_u16, v_cmp_ne_u16}};
  const auto predicate = ir::Comparison::fromImmediate(ctx.ir[value].imm);
  if (!ctx.target.isAtLeast(Generation::Gfx11) || predicate.type != ir::Type::B32) return {};
  bool removesExtension = false;
  Value sides[2];
  for (unsigned i = 0; i < 2; ++i) {
    const Value side = ctx.ir.getOperand(value, i);
    if (!(predicate.isSigned ? ctx.irBuilder.fitsSigned(side, 16) : ctx.irBuilder.fitsUnsigned(side, 16)))
      return {};
    sides[i] = ctx.irBuilder.stripExtension(side, 16);
    removesExtension |= sides[i] != side;
  }
  const auto [unsignedOp, signedOp] = kOps[predicate.outcomes - 1];
  const isa::Op op = predicate.isSigned ? signedOp : unsignedOp;
  return removesExtension
             ? ctx.emitValu(op, {selectSource(ctx, op, 0, sides[0]), selectSource(ctx, op, 1, sides[1])})
             : OperandRange{};
}

}  // namespace

bool emitScalarCompare(SelectionContext& ctx, Value comparison) {
  const Value x = ctx.ir.getOperand(comparison, 0);
  const auto predicate = ir::Comparison::fromImmediate(ctx.ir[comparison].imm);
  if (predicate.isEquality() && ctx.ir.isConst(ctx.ir.getOperand(comparison, 1), 0) &&
      !ctx.ir[x].isOnVectorUnit()) {
    const bool testsForZero = predicate.outcomes == ir::outcome::kEqual;
    if (predicate.type == ir::Type::B32 && ctx.ir.hasOpcode(x, Op::And) &&
        ctx.ir.isConst(ctx.ir.getOperand(x, 1)) && std::has_single_bit(ctx.ir[ctx.ir.getOperand(x, 1)].imm)) {
      const OperandRange bit = ctx.makeConstant(std::countr_zero(ctx.ir[ctx.ir.getOperand(x, 1)].imm));
      ctx.emitInst({testsForZero ? s_bitcmp0_b32 : s_bitcmp1_b32}, {},
                   {ctx.ensureScalar(ctx.getOperandRange(x, 0)), bit});
      return true;
    }
    // These instructions set SCC if their result is non-zero.
    if (ctx.useCounts[x] == 1 &&
        isOneOf<Op::And, Op::Or, Op::Xor, Op::Shl, Op::LShr, Op::AShr, Op::FieldU>(ctx.ir[x].op)) {
      selectScalarAlu(ctx, x);
      return !testsForZero;
    }
  }
  if (predicate.type == ir::Type::B64 && !predicate.isEquality())
    return emitScalarCompare64(ctx, predicate, ctx.getRange(x), ctx.getOperandRange(comparison, 1));
  OperandRange sources[] = {ctx.getRange(x), ctx.getOperandRange(comparison, 1)};
  ctx.legalizeScalarSources(sources);
  ctx.emitInst({getCompareOpcodes(predicate, false).scalar}, {}, sources);
  return true;
}

OperandRange selectVectorCompare(SelectionContext& ctx, Value value) {
  const ir::Inst& inst = ctx.ir[value];
  const auto predicate = ir::Comparison::fromImmediate(inst.imm);
  if (const OperandRange mask = inst.op == Op::ICmp ? selectCompare16(ctx, value) : OperandRange{}) return mask;
  const isa::Op op = inst.op != Op::FClass             ? getCompareOpcodes(predicate, inst.op == Op::FCmp).vector
                     : predicate.type == ir::Type::B16 ? v_cmp_class_f16
                     : predicate.type == ir::Type::B32 ? v_cmp_class_f32
                                                       : v_cmp_class_f64;
  OperandRange sources[] = {selectSource(ctx, op, 0, ctx.ir.getOperand(value, 0)),
                            selectSource(ctx, op, 1, ctx.ir.getOperand(value, 1))};
  Inst compareInst{.op = op, .form = isa::Form::E64};
  // On gfx8 an SDWA comparison can write only VCC.
  if (ctx.target.hasFeature(Feature::Sdwa) && ctx.target.isAtLeast(Generation::Gfx9))
    tryFoldSdwa(ctx, compareInst, value, sources);
  const OperandRange mask = ctx.createLaneMaskRegister();
  ctx.emitValuInst(compareInst, {mask}, sources);
  return mask;
}

}  // namespace riptide::gcn::isel
