// Selects IR operations that name a target instruction whose operands follow the ISA table.
#include "gcn/isel/target_inst.h"

#include "gcn/isel/custom.h"
#include "gcn/isel/matrix.h"
#include "gcn/isel/modifiers.h"

namespace riptide::gcn::isel {
namespace {

using enum isa::Op;
using ir::TargetInstInfo;
using ir::Type;
namespace mod = isa::mod;

/// Returns the modifiers of `targetOp`: one byte for each of three sources, then one for the result.
uint32_t getSourceModifiers(TargetInstInfo targetOp) {
  return targetOp.options & TargetInstInfo::kSourceMods ? targetOp.payload : 0;
}

/// Emits the scalar or LDS instruction `inst`. `m0Input`, if present, is the value that it reads from M0.
OperandRange emitNonValuInst(SelectionContext& ctx, M0Tracker& m0, Value value, Inst inst,
                             std::span<OperandRange> sources, OperandRange m0Input) {
  const TargetInstInfo targetOp = TargetInstInfo::fromImmediate(ctx.ir[value].imm);
  const isa::OpInfo& info = isa::getOpInfo(targetOp.op);
  const bool isLds = info.format == isa::Format::Ds;
  if (isLds)
    for (OperandRange& data : sources) data = ctx.ensureVgprs(data);
  else
    ctx.legalizeScalarSources(sources);
  if (info.format == isa::Format::Sopk && !sources.empty()) sources[0] = ctx.ensureSgprs(sources[0]);
  const bool keepsM0 = m0Input && !m0.hasDefault() && ctx.ir.hasOpcode(value, Op::SideEffectTargetInst) && !isLds;
  if (keepsM0) m0.setValue(ctx.ir.getOperands(value).back());
  const bool restoresM0 = m0Input && !keepsM0;
  if (restoresM0) {
    m0.setTemporary(m0Input);
    inst.flags |= Inst::kGlued;
  }
  inst.fields.offset = int32_t(targetOp.payload);
  const OperandRange result =
      ctx.createVirtualRegister(isLds ? Bank::Vgpr : Bank::Sgpr, ctx.getValueDwordCount(value));
  ctx.emitInst(inst, {&result, 1}, sources);
  if (restoresM0) m0.restoreDefault();
  return result;
}

/// Emits the VALU instruction `inst`. `old`, if present, is tied to its result.
OperandRange emitValuTargetInst(SelectionContext& ctx, M0Tracker& m0, Value value, Inst inst,
                                std::span<OperandRange> sources, OperandRange old) {
  const TargetInstInfo targetOp = TargetInstInfo::fromImmediate(ctx.ir[value].imm);
  const isa::OpInfo& info = isa::getOpInfo(targetOp.op);
  const uint32_t mods = getSourceModifiers(targetOp);
  inst.form = targetOp.form;
  inst.fields.control = targetOp.payload - mods;
  inst.fields.flags = (targetOp.options & TargetInstInfo::kClamp ? isa::flag::kClamp : 0) |
                      (targetOp.options & TargetInstInfo::kBoundCtrl ? isa::flag::kBoundCtrl : 0);
  if (info.hasTrait(isa::trait::kMfma | isa::trait::kWmma)) return selectMatrix(ctx, value, inst, sources, old);
  // Before gfx10 the written value occupies the constant bus, so the lane index must be in M0.
  const bool needsM0 = targetOp.op == v_writelane_b32 && !ctx.target.isAtLeast(Generation::Gfx10);
  if (needsM0) {
    old = ctx.ensureVgprs(old);
    sources[0] = ctx.ensureScalar(sources[0]);
    m0.setTemporary(sources[1]);
    sources[1] = ctx.makePhysicalRegister(reg::kM0);
    inst.flags |= Inst::kGlued;
  }
  const OperandRange result = ctx.createVirtualRegister(ctx.getValueBank(value), ctx.getValueDwordCount(value));
  const OperandRange def = result.withModifiers(uint8_t(mods >> 24));
  ctx.emitValuInst(inst, {def, info.dstCount > 1 ? ctx.createDeadMask() : OperandRange{}}, sources, old);
  if (needsM0) m0.restoreDefault();
  return result;
}

}  // namespace

OperandRange selectTargetInst(SelectionContext& ctx, M0Tracker& m0, DescriptorCache& descriptors, Value value) {
  if (const std::optional<OperandRange> result = selectCustom(ctx, m0, descriptors, value)) return *result;
  const TargetInstInfo targetOp = TargetInstInfo::fromImmediate(ctx.ir[value].imm);
  const isa::OpInfo& info = isa::getOpInfo(targetOp.op);
  if (const OperandRange clamped = targetOp.op == v_med3_f32 ? tryFoldClamp(ctx, value) : OperandRange{})
    return clamped;
  std::span<const Value> operands = ctx.ir.getOperands(value);
  OperandRange trailingOperand;
  if (targetOp.options & (TargetInstInfo::kLastIsTiedInput | TargetInstInfo::kLastIsM0)) {
    trailingOperand = ctx.getRange(operands.back());
    operands = operands.first(operands.size() - 1);
  }
  const uint32_t mods = getSourceModifiers(targetOp);
  llvm::SmallVector<OperandRange, 4> sources;
  for (Value input : operands)
    sources.push_back(selectSource(ctx, targetOp.op, sources.size(), input, uint8_t(mods >> 8 * sources.size())));
  if (targetOp.op == v_pk_fma_f32 && ctx.target.hasFeature(Feature::PackedF32OpSelBug)) {
    // Only src0 may have op_sel, and applyErrataWorkarounds commutes the factors if only src1 has it. op_sel comes
    // from a broadcast of the high dword, so copying that dword to the low dword of a pair removes it.
    for (unsigned i = (sources[0].modifiers & mod::kHigh) ? 1 : 2; i < 3; ++i)
      if (sources[i].modifiers & mod::kHigh)
        sources[i] = ctx.concatRanges(sources[i][1], ctx.makeOperandRange(OperandComponent{}))
                         .withModifiers(sources[i].modifiers & ~(mod::kHigh | mod::kOpSelHi));
  }
  if ((targetOp.op == v_xor3_b32 || targetOp.op == v_or3_b32) && ctx.ir[value].type == Type::B64) {
    const auto emitHalf = [&](unsigned i) {
      return ctx.emitValu(targetOp.op, {sources[0][i], sources[1][i], sources[2][i]});
    };
    const OperandRange low = emitHalf(0);
    return ctx.concatRanges(low, emitHalf(1));
  }
  const Inst inst{.op = targetOp.op,
                  .flags = uint8_t(ctx.ir.hasOpcode(value, Op::SideEffectTargetInst) ? kBoundaryFlags : 0)};
  if (!isa::isVectorAlu(info.format)) return emitNonValuInst(ctx, m0, value, inst, sources, trailingOperand);
  return emitValuTargetInst(ctx, m0, value, inst, sources, trailingOperand);
}

}  // namespace riptide::gcn::isel
