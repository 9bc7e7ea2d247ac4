// Selects interpolation, exports, and the markers from which exec_mask/ derives each instruction's execution mode.
#include "gcn/isel/shader.h"

namespace riptide::gcn::isel {
namespace {

using enum isa::Op;
using ir::ExecMode;
using ir::TargetInstInfo;

OperandRange selectParameter(SelectionContext& ctx, M0Tracker& m0, Value value) {
  const TargetInstInfo targetOp = TargetInstInfo::fromImmediate(ctx.ir[value].imm);
  const isa::OpInfo& info = isa::getOpInfo(targetOp.op);
  const std::span<const Value> operands = ctx.ir.getOperands(value);
  Inst inst{.op = targetOp.op,
            .fields = {.offset = int32_t(targetOp.payload & 0xffff), .control = targetOp.payload >> 16}};
  OperandRange sources[5];
  for (unsigned i = 0; i + 1 < operands.size(); ++i) sources[i] = ctx.ensureVgprs(ctx.getRange(operands[i]));
  if (info.hasTrait(isa::trait::kReadsDst)) sources[4] = std::exchange(sources[1], {}).withFlags(Operand::kTied);
  // writes whole quads regardless of exec
  if (info.format == isa::Format::LdsDirect) inst.execMode = ExecMode::StrictWqm;
  if (ctx.ir.hasOpcode(value, Op::DirectLoad)) inst.flags = Inst::kFence;
  // With 16 LDS banks the instruction runs in two passes, and the second pass reads the source again.
  const bool readsTwice = targetOp.op == v_interp_p1_f32 && ctx.target.hasFeature(Feature::LdsBanks16);
  const OperandRange result =
      ctx.createVirtualRegister(Bank::Vgpr).withFlags(readsTwice ? Operand::kEarlyClobber : 0);
  m0.setValue(operands.back());
  ctx.emitInst(inst, {&result, 1}, sources);
  if (m0.overridesDefault()) m0.restoreDefault();
  return result.withFlags(0);
}

OperandRange selectInterpolation(SelectionContext& ctx, Value value) {
  constexpr uint32_t kNoExportWait = 7;
  const TargetInstInfo targetOp = TargetInstInfo::fromImmediate(ctx.ir[value].imm);
  OperandRange sources[3];
  for (unsigned i = 0; i < 3; ++i) {
    const bool isNegated = ctx.ir.hasOpcode(ctx.ir.getOperand(value, i), Op::FNeg) &&
                           ctx.ir[ctx.ir.getOperand(value, i)].type == ir::Type::B32 &&
                           isa::getOpInfo(targetOp.op).src[i].type == isa::OperandType::F32;
    sources[i] =
        ctx.ensureVgprs(isNegated ? ctx.getOperandRange(ctx.ir.getOperand(value, i), 0)
                                  : ctx.getOperandRange(value, i))
            .withModifiers((isNegated ? isa::mod::kNeg : 0) | (targetOp.payload >> i & 1 ? isa::mod::kHigh : 0));
  }
  const OperandRange result = ctx.createVirtualRegister(Bank::Vgpr);
  ctx.emitInst({.op = targetOp.op, .fields = {.control = kNoExportWait}}, {&result, 1}, sources);
  return result;
}

void selectExport(SelectionContext& ctx, M0Tracker& m0, Value value) {
  const auto exportInfo = ir::Export::fromImmediate(ctx.ir[value].imm);
  const bool hasRow = (exportInfo.flags & isa::flag::kRowEnable) != 0;
  OperandRange channels[4];
  for (unsigned i = 0; i < 4; ++i) {
    if ((exportInfo.channelMask >> i & 1) == 0) continue;
    const bool isDuplicate =
        i > 0 && channels[i - 1] && ctx.ir.getOperand(value, i) == ctx.ir.getOperand(value, i - 1);
    channels[i] = isDuplicate ? channels[i - 1] : ctx.ensureVgprs(ctx.getOperandRange(value, i));
  }
  if (hasRow) m0.setValue(ctx.ir.getOperand(value, 4));
  ctx.emitInst({.op = isa::Op::exp,
                .flags = Inst::kHasSideEffects | Inst::kFence,
                .fields = {exportInfo.target, exportInfo.flags}},
               {}, channels);
  if (hasRow && m0.hasDefault()) m0.restoreDefault();
}

OperandRange selectSetInactive(SelectionContext& ctx, Value value) {
  const OperandRange active = ctx.ensureVgprs(ctx.getOperandRange(value, 0));
  const OperandRange mask = ctx.emitSalu(getLaneMaskOpcode(s_mov_b32, ctx.target), {ctx.makeExecOperand()});
  const OperandRange result = ctx.emitValu(v_cndmask_b32, {ctx.getOperandRange(value, 1), active, mask});
  ctx.mir.insts.back().execMode = ExecMode::StrictWwm;
  // Helper lanes, if the function has any, count as active here.
  ctx.emitInst({.pseudo = Pseudo::SchedBarrier,
                .flags = Inst::kHasSideEffects,
                .execMode = ExecMode::Wqm,
                .aux = ir::kSoftWqm},
               {}, {mask});
  return result;
}

}  // namespace

void emitShaderPrologue(SelectionContext& ctx, M0Tracker& m0) {
  for (Value value : ctx.ir.blocks[0].insts) {
    if (!ctx.ir.hasOpcode(value, Op::InitExec)) continue;
    const OperandRange initialExec = ctx.getOperandRange(value, 0);
    ctx.mir.startsWithFullExec = ctx.ir[value].operandCount == 1 && ctx.isConstant(initialExec) &&
                                 ctx.getConstantValue(initialExec) == makeLowMask(ctx.target.waveSize) &&
                                 ctx.ir.inlineAsms.empty();
    if (ctx.ir[value].operandCount == 1) {
      ctx.emitCopy(ctx.makeExecOperand(), initialExec);
    } else {  // a 7-bit field gives the lane count, which s_bfm takes modulo the wave size
      const OperandRange laneCount = ctx.emitSalu(
          s_bfe_u32,
          {initialExec, ctx.makeConstant(7 << 16 | uint32_t(ctx.getConstantValue(ctx.getOperandRange(value, 1))))});
      const OperandRange partialMask =
          ctx.emitSalu(getLaneMaskOpcode(s_bfm_b32, ctx.target), {laneCount, ctx.makeConstant(0)});
      ctx.emitInst({s_cmp_eq_u32}, {}, {laneCount, ctx.makeConstant(ctx.target.waveSize)});
      ctx.emitLaneMaskOp(s_cselect_b32, {ctx.makeExecOperand()},
                         {ctx.makeConstant(~uint64_t{0}, partialMask.dwordCount), partialMask})
          .flags |= Inst::kGlued;
    }
    ctx.emitInst({.pseudo = Pseudo::SchedBarrier, .flags = kBoundaryFlags}, {}, {});
  }
  // A pixel shader usually reads all its attributes with one M0 value, which is an argument.
  for (const ir::Block& block : ctx.ir.blocks) {
    for (Value value : block.insts) {
      if (!ctx.ir.hasOpcode(value, Op::Parameter)) continue;
      const Value m0Input = ctx.ir.getOperands(value).back();
      if (ctx.ir.hasOpcode(m0Input, Op::Argument) && ctx.isScalar(ctx.getRange(m0Input)))
        m0.setDefault(ctx.getRange(m0Input));
      return;
    }
  }
}

OperandRange selectShaderOp(SelectionContext& ctx, M0Tracker& m0, Value value) {
  const auto imm = uint32_t(ctx.ir[value].imm);
  switch (ctx.ir[value].op) {
    case Op::Parameter:
    case Op::DirectLoad: return selectParameter(ctx, m0, value);
    case Op::Interpolate: return selectInterpolation(ctx, value);
    case Op::Export: selectExport(ctx, m0, value); return {};
    case Op::SetInactive: return selectSetInactive(ctx, value);
    case Op::InExecMode: {
      const OperandRange input = ctx.ensureVgprs(ctx.getOperandRange(value, 0));
      // A copy cannot serve as the marker, because the register allocator would coalesce it.
      if (ExecMode(imm & ~ir::kSoftWqm) == ExecMode::Wqm) {
        ctx.emitInst(
            {.pseudo = Pseudo::SchedBarrier, .flags = Inst::kHasSideEffects, .execMode = ExecMode::Wqm, .aux = imm},
            {}, {input});
        return input;
      }
      const OperandRange result = ctx.createVirtualRegister(Bank::Vgpr);
      ctx.emitInst({.pseudo = Pseudo::ExecModeCopy, .aux = imm}, {result}, {input});
      return result;
    }
    case Op::IsLive: {
      const OperandRange mask = ctx.createLaneMaskRegister();
      ctx.emitInst({.pseudo = Pseudo::LiveMask, .flags = Inst::kSchedulingBoundary}, {mask}, {});
      return ExecMode(imm) == ExecMode::StrictWqm ? ctx.emitSalu(getLaneMaskOpcode(s_wqm_b32, ctx.target), {mask})
                                                  : mask;
    }
    case Op::Kill:
      ctx.emitInst({.pseudo = Pseudo::Kill,
                    .flags = kBoundaryFlags,
                    .execMode = imm & ir::kill::kDemotes ? ExecMode::Wqm : ExecMode::Default,
                    .aux = imm},
                   {}, {ctx.ensureScalar(ctx.getOperandRange(value, 0))});
      return {};
    default: return {};  // emitShaderPrologue has already set exec
  }
}

}  // namespace riptide::gcn::isel
