// Custom selection of target instructions whose operands are tied, implicit or otherwise irregular.
#include "gcn/isel/custom.h"

#include "gcn/isel/fixed_registers.h"
#include "gcn/isel/matrix.h"
#include "gcn/isel/modifiers.h"

namespace riptide::gcn::isel {
namespace {

using enum isa::Op;
using ir::TargetInstInfo;
using isa::Format;

/// The index of the first operand slot that is not encoded.
constexpr unsigned kFirstImplicitSlot = 4;

/// Selects an instruction that writes a second result to the register of its first source. The last of `sources` is
/// tied to the first result.
OperandRange selectTiedSourceInst(SelectionContext& ctx, Value value, Inst inst,
                                  std::array<OperandRange, 5> sources) {
  const OperandRange result = ctx.createVirtualRegister(Bank::Vgpr, ctx.getValueDwordCount(value));
  const unsigned secondResultIndex = result.dwordCount - 1;
  for (OperandRange& data : sources)
    if (data) data = ctx.ensureVgprs(data);
  for (OperandRange* tied : {&sources[0], &sources[kFirstImplicitSlot]})
    if (*tied) *tied = ctx.createCopy(Bank::Vgpr, *tied).withModifiers(tied->modifiers).withFlags(Operand::kTied);
  ctx.copyOverlappingSources(sources);
  const Inst& emitted = ctx.emitInst(inst,
                                     std::array{result.slice(0, secondResultIndex), OperandRange{}, OperandRange{},
                                                OperandRange{}, result[secondResultIndex]},
                                     sources);
  ctx.mir.getUses(emitted)[0].tiedDefIndex = uint8_t(secondResultIndex);
  return result;
}

/// Selects v_movrels_b32 or v_movreld_b32. The encoding names one register, but the whole tuple is an operand.
OperandRange selectRelativeMove(SelectionContext& ctx, M0Tracker& m0, Value value) {
  const TargetInstInfo targetOp = TargetInstInfo::fromImmediate(ctx.ir[value].imm);
  const bool isWrite = targetOp.op == v_movreld_b32;
  const Value tuple = ctx.ir.getOperand(value, 0);
  const OperandRange whole = ctx.ensureVgprs(ctx.getRange(tuple));
  if (ctx.ir[tuple].block == ctx.getBlock()) ctx.setRange(tuple, whole);
  const OperandRange written = isWrite ? ctx.ensureVgprs(ctx.getOperandRange(value, 3)) : OperandRange{};
  const OperandRange result = ctx.createVirtualRegister(Bank::Vgpr, ctx.getValueDwordCount(value));
  ctx.emitInst({s_add_i32}, {ctx.makePhysicalRegister(reg::kM0)},
               {ctx.ensureScalar(ctx.getOperandRange(value, 1)), ctx.makeConstant(targetOp.payload & 0xff)});
  ctx.emitInst({.op = targetOp.op, .flags = Inst::kGlued}, {result},
               {isWrite ? written : whole, {}, {}, {}, isWrite ? whole.withFlags(Operand::kTied) : OperandRange{}});
  m0.restoreDefault();
  return result;
}

/// Selects a memory instruction given as a target instruction. The operands are: four buffer operands, an address
/// or neither; optional data; optional M0; and the flags.
OperandRange selectRawAccess(SelectionContext& ctx, M0Tracker& m0, DescriptorCache& descriptors, Value value) {
  const TargetInstInfo targetOp = TargetInstInfo::fromImmediate(ctx.ir[value].imm);
  const isa::OpInfo& info = isa::getOpInfo(targetOp.op);
  const unsigned operandCount = ctx.ir[value].operandCount;
  Inst inst{.op = targetOp.op, .flags = kBoundaryFlags};
  inst.fields = {int32_t(targetOp.payload), uint32_t(ctx.ir[ctx.ir.getOperand(value, operandCount - 1)].imm)};
  OperandRange sources[4];
  const bool hasAddress =
      info.format == Format::Global || (info.format == Format::Ds && info.src[0].dwordCount != 0);
  if (info.format == Format::Mubuf) {
    const OperandRange offset = ctx.getOperandRange(value, ir::slot::kOffset);
    const bool isIndexed = inst.fields.flags & isa::flag::kIdxen;
    inst.fields.flags |= isa::flag::kOffen;
    sources[0] = ctx.ensureVgprs(isIndexed ? ctx.concatRanges(ctx.getOperandRange(value, ir::slot::kIndex), offset)
                                           : offset);
    sources[2] = descriptors.getOrCreateDescriptor(ctx.getOperandRange(value, ir::slot::kBase), {});
    sources[3] = ctx.ensureScalar(ctx.getOperandRange(value, ir::slot::kScalarOffset));
  } else if (hasAddress) {
    sources[0] = ctx.ensureVgprs(ctx.getOperandRange(value, 0));
  }
  const bool hasData = info.src[1].dwordCount != 0;
  if (hasData) sources[1] = ctx.createCopy(Bank::Vgpr, ctx.getOperandRange(value, hasAddress ? 1 : 0));
  if (info.format == Format::Ds && info.src[2].dwordCount != 0)
    sources[2] = ctx.ensureVgprs(ctx.getOperandRange(value, 2));
  // On targets with aligned VGPR tuples, the data of a GWS instruction must be in an even register.
  const bool isGdsSync = info.hasTrait(isa::trait::kAlwaysGds);
  const PhysicalRegister fixedRegisters[] = {reg::kVgpr0};
  const bool readsM0 = targetOp.options & TargetInstInfo::kLastIsM0;
  if (readsM0) {
    m0.setTemporary(ctx.getOperandRange(value, operandCount - 2));
    inst.flags |= Inst::kGlued;
  }
  const OperandRange result = ctx.createVirtualRegister(Bank::Vgpr, ctx.getValueDwordCount(value));
  if (isGdsSync && hasData && ctx.target.hasFeature(Feature::AlignedVgprs)) {
    sources[1] = sources[1].withFlags(Operand::kPrecolored);
    emitWithFixedRegisters(ctx, inst, {}, {}, sources, fixedRegisters);
  } else {
    // An ordered count may be replayed after it has written its result.
    ctx.emitInst(inst, std::array{result.withFlags(isGdsSync ? Operand::kEarlyClobber : 0)}, sources);
  }
  if (readsM0) m0.restoreDefault();
  return result;
}

/// Selects s_barrier_signal_isfirst or s_get_barrier_state, whose result is counted by kmcnt like a scalar load.
OperandRange selectBarrierQuery(SelectionContext& ctx, M0Tracker& m0, Value value) {
  const isa::Op op = TargetInstInfo::fromImmediate(ctx.ir[value].imm).op;
  const OperandRange m0Register = ctx.makePhysicalRegister(reg::kM0);
  OperandRange barrier = ctx.ensureScalar(ctx.getOperandRange(value, 0));
  const OperandRange result = ctx.createVirtualRegister(Bank::Sgpr);
  constexpr uint8_t kGluedFlags = kBoundaryFlags | Inst::kGlued;
  // Preset SCC: without a barrier the instruction leaves SCC unchanged, and the only wave is the first.
  ctx.emitInst({.op = s_cmp_eq_u32, .flags = kBoundaryFlags}, {}, {ctx.makeConstant(0), ctx.makeConstant(0)});
  const bool writesM0 = !ctx.isConstant(barrier);
  if (writesM0) {
    ctx.emitInst({.op = s_mov_b32, .flags = kGluedFlags}, {m0Register}, {barrier});
    barrier = m0Register;
  }
  ctx.emitInst({.op = op, .flags = kGluedFlags}, {op == s_get_barrier_state ? result : OperandRange{}}, {barrier});
  ctx.emitInst({.op = s_wait_kmcnt, .flags = kGluedFlags}, {}, {});
  if (op != s_get_barrier_state)
    ctx.emitInst({.op = s_cselect_b32, .flags = kGluedFlags}, {result}, {ctx.makeConstant(1), ctx.makeConstant(0)});
  if (writesM0) m0.restoreDefault();
  return result;
}

}  // namespace

std::optional<OperandRange> selectCustom(SelectionContext& ctx, M0Tracker& m0, DescriptorCache& descriptors,
                                         Value value) {
  const TargetInstInfo targetOp = TargetInstInfo::fromImmediate(ctx.ir[value].imm);
  const isa::OpInfo& info = isa::getOpInfo(targetOp.op);
  const auto selectSourceAt = [&](unsigned index) {
    return selectSource(ctx, targetOp.op, index, ctx.ir.getOperand(value, index));
  };
  switch (targetOp.op) {
    case v_div_scale_f32:
    case v_div_scale_f64: {
      const OperandRange result = ctx.createVirtualRegister(Bank::Vgpr, info.dst[0].dwordCount);
      const OperandRange wasScaled = ctx.createLaneMaskRegister();
      ctx.emitValuInst({.op = targetOp.op, .form = isa::Form::E64}, {result, wasScaled},
                       std::array{ctx.ensureVgprs(selectSourceAt(0)), ctx.ensureVgprs(selectSourceAt(1)),
                                  ctx.ensureVgprs(selectSourceAt(2))});
      return ctx.concatRanges(result, wasScaled);
    }
    case v_div_fmas_f32:
    case v_div_fmas_f64: {
      const OperandRange result = ctx.createVirtualRegister(Bank::Vgpr, ctx.getValueDwordCount(value));
      const OperandRange sources[] = {
          ctx.ensureVgprs(selectSourceAt(0)),
          ctx.ensureVgprs(selectSourceAt(1)),
          ctx.ensureVgprs(selectSourceAt(2)),
          {},
          ctx.createCopy(Bank::Sgpr, ctx.getOperandRange(value, 3)).withFlags(Operand::kPrecolored)};
      const Inst& emitted = ctx.emitValuInst({.op = targetOp.op, .form = isa::Form::E64}, {result}, sources);
      ctx.mir.getOperands(emitted).last(ctx.target.getLaneMaskDwordCount())[0].code = reg::kVcc;
      return result;
    }
    case v_readlane_b32:
    case v_permlane64_b32:  // a scalar operand has the same value in inactive lanes
      if (ctx.isScalar(ctx.getOperandRange(value, 0)))
        return targetOp.op == v_readlane_b32 ? ctx.getOperandRange(value, 0)
                                             : ctx.ensureVgprs(ctx.getOperandRange(value, 0));
      break;
    case v_permlane16_swap_b32:
    case v_permlane32_swap_b32:
      return selectTiedSourceInst(
          ctx, value,
          {.op = targetOp.op,
           .form = isa::Form::E64,
           .fields = {.flags = targetOp.options & TargetInstInfo::kBoundCtrl ? isa::flag::kBoundCtrl : 0}},
          {ctx.getOperandRange(value, 1).withModifiers(uint8_t(targetOp.payload)),
           {},
           {},
           {},
           ctx.getOperandRange(value, 0)});
    case ds_bvh_stack_rtn_b32:
    case ds_bvh_stack_push8_pop1_rtn_b32:
    case ds_bvh_stack_push8_pop2_rtn_b64:
      return selectTiedSourceInst(
          ctx, value, {.op = targetOp.op, .flags = kBoundaryFlags, .fields = {int32_t(targetOp.payload)}},
          {ctx.getOperandRange(value, 0), ctx.getOperandRange(value, 1), ctx.getOperandRange(value, 2)});
    case v_mfma_scale_f32_16x16x128_f8f6f4:
    case v_mfma_scale_f32_32x32x64_f8f6f4: return selectScaledMatrix(ctx, value);
    case v_movrels_b32:
    case v_movreld_b32: return selectRelativeMove(ctx, m0, value);
    case s_waitcnt:
      if (ctx.ir[value].operandCount == 0) break;
      // The operand is the isa::async_hint that the instruction stands for.
      ctx.emitInst({.op = s_waitcnt,
                    .flags = kBoundaryFlags,
                    .fields = {int32_t(targetOp.payload), uint32_t(ctx.ir[ctx.ir.getOperand(value, 0)].imm)}},
                   {}, {});
      return OperandRange{};
    case s_barrier_signal_isfirst:
    case s_get_barrier_state: return selectBarrierQuery(ctx, m0, value);
    default: break;
  }
  if (targetOp.form == isa::Form::Native && isa::isDsOrVectorMemory(info.format))
    return selectRawAccess(ctx, m0, descriptors, value);
  return std::nullopt;
}

}  // namespace riptide::gcn::isel
