// Selects byte permutations: a pack or align instruction if one matches, else v_perm_b32, else shifts and masks.
#include "gcn/isel/permute.h"

#include "gcn/isel/alu_table.h"

namespace riptide::gcn::isel {
namespace {

using enum isa::Op;
using ir::Type;

constexpr uint32_t kPackedSignBits = 0x80008000;

/// Returns the dword whose two halves `packed` negates and repacks, or an invalid value.
Value matchPackedNegation(const SelectionContext& ctx, Value packed) {
  ir::ByteSource halves[2];
  for (unsigned i = 0; i < 2; ++i) {
    const Value half = ctx.ir.getOperand(packed, 1 - i);
    if (!ctx.ir.hasOpcode(half, Op::FNeg) || ctx.ir[half].type != Type::B16) return {};
    halves[i] = ctx.irBuilder.traceHalf(ctx.ir.getOperand(half, 0), 0);
  }
  return halves[0].value == halves[1].value && halves[0].byte == 0 && halves[1].byte == 2 ? halves[0].value
                                                                                          : Value{};
}

/// Expands the Permute `value` of `high` and `low` to one shift and mask for each group of bytes with the same
/// source and shift distance.
OperandRange emitShiftsAndMasks(SelectionContext& ctx, Value value, OperandRange high, OperandRange low) {
  const auto selector = uint32_t(ctx.ir[value].imm);
  const bool onVectorUnit = ctx.ir[value].isOnVectorUnit();
  const auto emitOp = [&](Op op, OperandRange x, OperandRange y) {
    const AluOpcodes& opcodes = getAluOpcodes(op, Type::B32);
    return onVectorUnit ? ctx.emitValu(opcodes.vector, {y, x}) : ctx.emitSalu(opcodes.scalar, {x, y});
  };
  OperandRange result;
  for (unsigned sourceIndex = 0; sourceIndex < 2; ++sourceIndex) {
    const auto possibleBits = uint32_t(ctx.irBuilder.getUnsignedMax(ctx.ir.getOperand(value, 1 - sourceIndex)));
    for (int distance = -3; distance <= 3; ++distance) {
      uint32_t mask = 0;
      for (int i = 0; i < 4; ++i)
        if (const int from = uint8_t(selector >> 8 * i); from / 4 == int(sourceIndex) && from % 4 - i == distance)
          mask |= 0xffU << 8 * i;
      if (mask == 0) continue;
      OperandRange part = sourceIndex == 0 ? low : high;
      if (distance != 0)
        part = emitOp(distance > 0 ? Op::LShr : Op::Shl, part, ctx.makeConstant(8 * std::abs(distance)));
      if ((distance > 0 ? possibleBits >> 8 * distance : possibleBits << -8 * distance) & ~mask)
        part = emitOp(Op::And, part, ctx.makeConstant(mask));
      result = result ? emitOp(Op::Or, result, part) : part;
    }
  }
  return result;
}

}  // namespace

OperandRange selectPermute(SelectionContext& ctx, Value value) {
  const auto selector = uint32_t(ctx.ir[value].imm);
  const bool onVectorUnit = ctx.ir[value].isOnVectorUnit();
  if (const Value whole = selector == ir::kPackLowHalves ? matchPackedNegation(ctx, value) : Value{}) {
    const AluOpcodes& opcodes = getAluOpcodes(Op::Xor, Type::B32);
    return onVectorUnit ? ctx.emitValu(opcodes.vector, {ctx.makeConstant(kPackedSignBits), ctx.getRange(whole)})
                        : ctx.emitSalu(opcodes.scalar, {ctx.getRange(whole), ctx.makeConstant(kPackedSignBits)});
  }
  const OperandRange high = ctx.getOperandRange(value, 0);
  const OperandRange low = ctx.getOperandRange(value, 1);
  if (onVectorUnit) {
    if (selector == ir::kPackLowHalves && ctx.irBuilder.fitsUnsigned(ctx.ir.getOperand(value, 1), 16) &&
        isa::isAvailable(v_lshl_or_b32, ctx.target))
      return ctx.emitValu(v_lshl_or_b32, {high, ctx.makeConstant(16), low});
    if (selector == 0x01000706) return ctx.emitValu(v_alignbit_b32, {low, high, ctx.makeConstant(16)});
    if (selector == 0x05040302 || selector == 0x01000302)
      return ctx.emitValu(v_alignbit_b32, {high, low, ctx.makeConstant(16)});
    if (isa::isAvailable(v_perm_b32, ctx.target))
      return ctx.emitValu(v_perm_b32, {high, low, ctx.makeConstant(selector)});
  } else if (ctx.target.isAtLeast(Generation::Gfx9)) {
    static constexpr std::pair<uint32_t, isa::Op> kPacks[] = {{ir::kPackLowHalves, s_pack_ll_b32_b16},
                                                              {0x01000100, s_pack_ll_b32_b16},
                                                              {0x07060100, s_pack_lh_b32_b16},
                                                              {0x07060302, s_pack_hh_b32_b16}};
    for (auto [pattern, op] : kPacks)
      if (selector == pattern) return ctx.emitSalu(op, {low, high});
  }
  return emitShiftsAndMasks(ctx, value, high, low);
}

}  // namespace riptide::gcn::isel
