// Selects the ALU operations that the opcode table maps to one instruction for each dword.
#include "gcn/isel/alu.h"

#include "gcn/isel/alu_table.h"
#include "gcn/isel/integer_arithmetic.h"
#include "gcn/isel/modifiers.h"
#include "ir/print.h"
#include "support/error.h"

namespace riptide::gcn::isel {
namespace {

using enum isa::Op;
using ir::Type;
namespace mod = isa::mod;

/// s_lshl1_add_u32 to s_lshl4_add_u32 exist, with consecutive opcodes.
constexpr unsigned kMaxFusedShiftBitCount = 4;

OperandRange selectVectorAlu(SelectionContext& ctx, Value value) {
  const ir::Inst& inst = ctx.ir[value];
  isa::Op op = getAluOpcodes(inst.op, inst.type).vector;
  llvm::SmallVector<OperandRange, 3> sources;
  for (Value input : ctx.ir.getOperands(value)) sources.push_back(selectSource(ctx, op, sources.size(), input));
  switch (inst.op) {
    case Op::Add:
    case Op::Sub:
      if (!ctx.target.hasFeature(Feature::AddNoCarry))
        return emitAdd32(ctx, true, sources[0], sources[1], inst.op == Op::Sub);
      break;
    case Op::And:
    case Op::Or:
    case Op::Xor:
      if (inst.type == Type::B64) {
        op = getAluOpcodes(inst.op, Type::B32).vector;
        const OperandRange low = ctx.emitValu(op, {sources[0][0], sources[1][0]});
        return ctx.concatRanges(low, ctx.emitValu(op, {sources[0][1], sources[1][1]}));
      }
      break;
    case Op::Shl:
    case Op::LShr:
    case Op::AShr:
      if (isa::isAvailable(op, ctx.target))
        std::swap(sources[0], sources[1]);
      else
        op = inst.op == Op::Shl ? v_lshl_b64 : inst.op == Op::LShr ? v_lshr_b64 : v_ashr_i64;
      break;
    case Op::Fma:
    case Op::FMad:
      // Before gfx10 a literal factor requires the other operands to be VGPRs.
      if (!ctx.target.hasFeature(Feature::Vop3Literal) && inst.type == Type::B32 && ctx.isLiteral(sources[1]) &&
          ctx.isLiteral(sources[2]))
        sources[2] = ctx.ensureVgprs(sources[2]);
      break;
    case Op::PopCount: sources.push_back(ctx.makeConstant(0)); break;
    case Op::FAdd:
      // Prefer v_sub, which has an E32 encoding; a neg modifier requires VOP3.
      if (sources[0].modifiers == mod::kNeg) std::swap(sources[0], sources[1]);
      if (sources[1].modifiers == mod::kNeg && inst.type != Type::B64) {
        sources[1].modifiers = 0;
        op = inst.type == Type::B16 ? v_sub_f16 : v_sub_f32;
      }
      break;
    default: break;
  }
  if (!isa::isAvailable(op, ctx.target))
    throw Unsupported(std::string("the operation ") + ir::getOpName(inst.op) + " on " +
                      std::to_string(ir::getBitWidth(inst.type)) + " bits");
  const OperandRange result = ctx.createVirtualRegister(Bank::Vgpr, ctx.getValueDwordCount(value));
  Inst vectorInst{.op = op, .form = isa::Form::E64};
  if (ctx.target.hasFeature(Feature::Sdwa)) tryFoldSdwa(ctx, vectorInst, value, sources);
  ctx.emitValuInst(vectorInst, {result}, sources);
  return ctx.ir[value].isOnVectorUnit() ? result : ctx.ensureSgprs(result);
}

}  // namespace

OperandRange selectAlu(SelectionContext& ctx, Value value) {
  const ir::Inst& inst = ctx.ir[value];
  if (inst.op == Op::MulAdd && inst.type == ir::Type::B32)
    return ctx.emitValu(isa::Op::v_mad_u64_u32, {ctx.getOperandRange(value, 0), ctx.getOperandRange(value, 1),
                                                 ctx.concatRanges(ctx.getOperandRange(value, 2),
                                                                  ctx.makeOperandRange(OperandComponent{}))})[0];
  if (inst.type == ir::Type::B64) {
    if (inst.op == Op::Mul || inst.op == Op::MulAdd) return selectMultiply64(ctx, value);
    if (inst.op == Op::Add || inst.op == Op::Sub) {
      const OperandRange left = ctx.getOperandRange(value, 0);
      return emitAdd64(ctx, inst.isOnVectorUnit(), left, ctx.getOperandRange(value, 1), inst.op == Op::Sub);
    }
  }
  return inst.isOnVectorUnit() ? selectVectorAlu(ctx, value) : selectScalarAlu(ctx, value);
}

OperandRange selectScalarAlu(SelectionContext& ctx, Value value) {
  const ir::Inst& inst = ctx.ir[value];
  const isa::Op op = getAluOpcodes(inst.op, inst.type).scalar;
  if (op == label) return selectVectorAlu(ctx, value);
  const OperandRange x = ctx.getOperandRange(value, 0);
  if (inst.operandCount == 1) return ctx.emitSalu(op, {x});
  if (const Value y = ctx.ir.getOperand(value, 1); inst.op == Op::SMax && ctx.ir.hasOpcode(y, Op::Sub) &&
                                                   ctx.ir.isConst(ctx.ir.getOperand(y, 0), 0) &&
                                                   ctx.ir.getOperand(y, 1) == ctx.ir.getOperand(value, 0))
    return ctx.emitSalu(s_abs_i32, {x});
  for (unsigned side = 0; side < 2 && inst.type == Type::B32; ++side) {
    const Value inner = ctx.ir.getOperand(value, side);
    if (ctx.useCounts[inner] != 1 || ctx.ir[inner].operandCount != 2 ||
        !ctx.ir.isConst(ctx.ir.getOperand(inner, 1)))
      continue;
    const uint64_t bits = ctx.ir[ctx.ir.getOperand(inner, 1)].imm;
    static constexpr isa::Op kShiftAndAddOps[kMaxFusedShiftBitCount] = {s_lshl1_add_u32, s_lshl2_add_u32,
                                                                        s_lshl3_add_u32, s_lshl4_add_u32};
    if (inst.op == Op::Add && ctx.ir.hasOpcode(inner, Op::Shl) && bits >= 1 && bits <= kMaxFusedShiftBitCount &&
        ctx.target.isAtLeast(Generation::Gfx9))
      return ctx.emitSalu(kShiftAndAddOps[bits - 1],
                          {ctx.getOperandRange(inner, 0), ctx.getOperandRange(value, 1 - side)});
    if ((inst.op == Op::And || inst.op == Op::Or) && ctx.ir.hasOpcode(inner, Op::Xor) && bits == makeLowMask(32))
      return ctx.emitSalu(inst.op == Op::And ? s_and_not1_b32 : s_or_not1_b32,
                          {ctx.getOperandRange(value, 1 - side), ctx.getOperandRange(inner, 0)});
  }
  if (inst.op != Op::FieldU && inst.op != Op::FieldS) return ctx.emitSalu(op, {x, ctx.getOperandRange(value, 1)});
  return ctx.emitSalu(op, {x, ctx.makeConstant(uint32_t(ctx.ir[ctx.ir.getOperand(value, 1)].imm |
                                                        ctx.ir[ctx.ir.getOperand(value, 2)].imm << 16))});
}

OperandRange selectNegOrAbs(SelectionContext& ctx, Value value) {
  const ir::Inst& inst = ctx.ir[value];
  // For users that accept no modifier, emit a negated multiply. The original multiply becomes dead unless another
  // user folds the FNeg.
  if (const Value product = ctx.ir.getOperand(value, 0);
      inst.op == Op::FNeg && ctx.ir.hasOpcode(product, Op::FMul) && ctx.useCounts[product] == 1 &&
      inst.type == Type::B32 && ctx.ir[product].type == Type::B32 && ctx.ir[product].block == ctx.getBlock() &&
      !ctx.ir.isConst(ctx.ir.getOperand(product, 1))) {
    const isa::Op op = getAluOpcodes(Op::FMul, inst.type).vector;
    return ctx.emitValu(op, {selectSource(ctx, op, 0, ctx.ir.getOperand(product, 0), mod::kNeg),
                             selectSource(ctx, op, 1, ctx.ir.getOperand(product, 1))});
  }
  const uint32_t signBit = inst.type == Type::B16 ? 0x8000 : 0x80000000;
  const OperandRange x = ctx.getOperandRange(value, 0);
  const OperandRange highDword = x[x.dwordCount - 1];
  const AluOpcodes& opcodes = getAluOpcodes(inst.op == Op::FNeg ? Op::Xor : Op::And, Type::B32);
  const OperandRange mask = ctx.makeConstant(inst.op == Op::FNeg ? signBit : signBit - 1);
  const OperandRange changed = inst.isOnVectorUnit() ? ctx.emitValu(opcodes.vector, {mask, highDword})
                                                     : ctx.emitSalu(opcodes.scalar, {highDword, mask});
  return x.dwordCount == 1 ? changed : ctx.concatRanges(x[0], changed);
}

}  // namespace riptide::gcn::isel
