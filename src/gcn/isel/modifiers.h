// Folds operations into the modifiers of a VALU instruction: neg, abs, op_sel, SDWA selects and clamp.
#pragma once

#include "gcn/isel/context.h"

namespace riptide::gcn::isel {

/// Returns x if `value` is a single-use `x * 1` or `max(x, x)` of 32 bits, and otherwise `value`.
inline Value stripCanonicalize(const SelectionContext& ctx, Value value) {
  const bool onlyCanonicalizes =
      ctx.ir.hasOpcode(value, Op::FMul)
          ? ctx.ir.isConst(ctx.ir.getOperand(value, 1), std::bit_cast<uint32_t>(1.0F))
          : ctx.ir.hasOpcode(value, Op::FMax) && ctx.ir.getOperand(value, 0) == ctx.ir.getOperand(value, 1);
  return onlyCanonicalizes && ctx.ir[value].type == ir::Type::B32 && ctx.useCounts[value] == 1
             ? ctx.ir.getOperand(value, 0)
             : value;
}

/// The slow path of selectSource.
OperandRange foldSourceModifiers(SelectionContext& ctx, isa::Op op, unsigned index, Value value, uint8_t mods);

/// Returns source `index` of `op` for `value`, with negation, absolute value and half selection folded into
/// modifiers.
inline OperandRange selectSource(SelectionContext& ctx, isa::Op op, unsigned index, Value value, uint8_t mods = 0) {
  const isa::OpInfo& info = isa::getOpInfo(op);
  const isa::OperandType type = info.src[index].type;
  const Op defOp = ctx.ir[value].op;
  const bool isPlain = info.format != isa::Format::Vop3p && !isa::is16Bit(type) && defOp != Op::FNeg &&
                       defOp != Op::FAbs && stripCanonicalize(ctx, value) == value;
  return isPlain ? ctx.getRange(value).withModifiers(mods) : foldSourceModifiers(ctx, op, index, value, mods);
}

/// Folds byte and word extracts of `sources` into SDWA selects. Returns true if `inst` was changed.
bool tryFoldSdwa(SelectionContext& ctx, Inst& inst, Value value, std::span<OperandRange> sources);

/// Folds `med3(x, 0, 1)` into the clamp modifier of the definition of x. Returns an empty range on failure.
OperandRange tryFoldClamp(SelectionContext& ctx, Value value);

}  // namespace riptide::gcn::isel
