// Imports graphics intrinsics other than image and buffer accesses: interpolation, exports, kills and execution
// modes.

#include "frontend/import/body/body_importer.h"
#include "isa/encoding/legality.h"

namespace riptide::import {

using ir::ExecMode;
using ir::TargetInstInfo;

/// Returns true if `inst` is a dual-source blend export. From gfx11, adjacent lanes first exchange colour values,
/// and either may be a helper lane.
static bool exportsDualSource(const source::Operation& inst) {
  constexpr uint64_t kFirstTarget = 21;
  return getIntrinsic(inst) == id::amdgcn_exp &&
         llvm::cast<source::Number>(inst.getOperand(0))->getUnsigned() - kFirstTarget < 2;
}

/// Returns true if all lanes execute `block` together: no forward or back edge spans it in reverse postorder.
bool BodyImporter::isTopLevelBlock(uint32_t block) {
  if (topLevelBlocks_.empty()) {
    const llvm::ArrayRef<uint32_t> order = body_.reversePostorder;
    std::vector<unsigned> position(blocks_.size());
    for (auto [index, current] : llvm::enumerate(order)) position[current] = index;
    std::vector<int> edgeCountDeltas(blocks_.size() + 1);  // difference array of the spanning edge count
    for (auto [from, current] : llvm::enumerate(order)) {
      if (body_.getSuccessors(current).empty()) ++edgeCountDeltas[from + 1];
      for (const uint32_t succ : body_.getSuccessors(current)) {
        const unsigned to = position[succ];
        ++edgeCountDeltas[std::min<size_t>(from + 1, to)];
        --edgeCountDeltas[std::max<size_t>(from + 1, to)];
      }
    }
    topLevelBlocks_.resize(blocks_.size());
    int spanningEdgeCount = 0;
    for (auto [index, current] : llvm::enumerate(order)) {
      spanningEdgeCount += edgeCountDeltas[index];
      topLevelBlocks_[current] = spanningEdgeCount == 0;
    }
  }
  return topLevelBlocks_[block];
}

/// Imports a kill or demote. Outside top-level blocks other lanes may be deferred, so dead lanes branch to the
/// exit.
void BodyImporter::importKill(const source::Operation& call, bool isDemote) {
  Value isLive = getScalar(call.getOperand(0));
  if (function_.isConst(isLive, 1)) return;
  if (!function_.attributes.shader) throw Unsupported("a kill or demote in a function that is not a shader");
  function_.attributes.changesExecMode = true;
  if (!hasDualSource_)
    hasDualSource_ = target_.isAtLeast(Generation::Gfx11) &&
                     llvm::any_of(body_.getInstructions(), [&](const source::Operation* inst) {
                       return exportsDualSource(*inst) && body_.getSuccessors(inst->block).empty();
                     });
  isDemote |= *hasDualSource_;
  const bool isTopLevel = isTopLevelBlock(call.block);
  builder_.appendInst(Op::Kill, Type::Void, {&isLive, 1},
                      (isDemote ? ir::kill::kDemotes : 0) | (isTopLevel ? ir::kill::kAllLanes : 0));
  if (isTopLevel) return;
  if (isDemote) isLive = builder_.appendInst(Op::IsLive, Type::Bool, {}, uint64_t(ExecMode::StrictWqm));
  const BlockId liveBlock = function_.addBlock();
  const BlockId deadBlock = function_.addBlock();
  builder_.createBranch(isLive, liveBlock, deadBlock);
  returns_.emplace_back(deadBlock, nullptr);
  builder_.setBlock(liveBlock);
}

/// Imports an export. The arguments are the target, the channel mask, the data, `done`, and either `vm` or the row.
void BodyImporter::importExport(const source::Operation& call) {
  requireInstruction(isa::Op::exp, call);
  const bool isCompressed = getIntrinsic(call) == id::amdgcn_exp_compr;
  const bool hasRow = getIntrinsic(call) == id::amdgcn_exp_row;
  const bool isGfx11 = target_.isAtLeast(Generation::Gfx11);
  if (isGfx11 ? isCompressed : hasRow) rejectIntrinsic(call);
  if (const source::Type* type = call.getOperand(2)->type; getTupleType(type) != Type::B32)
    rejectDataType(call, *type);
  const unsigned lastIndex = call.getArgumentCount() - 1;
  if (!isa::isValidExportTarget(uint32_t(getImmediate(call, 0)), target_))
    rejectImmediate(call, 0, "is not an export target of this processor");
  ir::Export exportInfo{.target = uint16_t(getImmediate(call, 0)),
                        .channelMask = uint16_t(getImmediateField(call, 1, 4))};
  if (isCompressed)
    exportInfo.channelMask |= (exportInfo.channelMask & 5) << 1 | (exportInfo.channelMask & 10) >> 1;
  exportInfo.flags = (isCompressed ? isa::flag::kCompressed : 0) |
                     (getImmediate(call, lastIndex - 1) ? isa::flag::kDone : 0) |
                     (hasRow                                      ? isa::flag::kRowEnable
                      : !isGfx11 && getImmediate(call, lastIndex) ? isa::flag::kValidMask
                                                                  : 0);
  Values operands;
  for (unsigned channel = 0; channel < 4; ++channel) {
    operands.push_back((exportInfo.channelMask >> channel & 1) == 0 ? builder_.getInt32(0)
                       : isCompressed && channel % 2 == 1
                           ? operands.back()
                           : getPackedTuple(call.getOperand(2 + (isCompressed ? channel / 2 : channel))));
  }
  for (unsigned channel = 0; channel < 4 && exportsDualSource(call); ++channel) {
    if ((exportInfo.channelMask >> channel & 1) == 0) continue;
    function_.attributes.changesExecMode = true;
    operands[channel] =
        builder_.appendInst(Op::InExecMode, Type::B32, {&operands[channel], 1}, uint64_t(ExecMode::Wqm));
  }
  if (hasRow) operands.push_back(getScalar(call.getOperand(lastIndex)));
  builder_.appendInst(Op::Export, Type::Void, operands, exportInfo.toImmediate());
}

/// Imports the GDS counter intrinsics, which order shader outputs.
bool BodyImporter::tryImportGdsIntrinsic(const source::Operation& call, Values& out) {
  using enum isa::Op;
  const auto getArgument = [&](unsigned index) { return getScalar(call.getOperand(index)); };
  const auto emitGdsAccess = [&](isa::Op op, uint64_t offset, Values operands) {
    requireInstruction(target_.hasFeature(Feature::Gds) ? op : label, call);
    const TargetInstInfo targetOp{op, isa::Form::Native,
                                  operands.size() > 1 ? TargetInstInfo::kLastIsM0 : uint8_t{0}, uint16_t(offset)};
    operands.push_back(builder_.getInt32(isa::flag::kGds));
    const Value result = emitSideEffectInst(targetOp, ir::getTupleType(isa::getOpInfo(op).dst[0].dwordCount),
                                            operands, ir::flag::kAlwaysDivergent);
    unpackTuple(result, call.type, out);
    return true;
  };
  switch (const id::Id intrinsicId = getIntrinsic(call)) {
    case id::amdgcn_ds_add_gs_reg_rtn:
      return emitGdsAccess(ds_add_gs_reg_rtn, getImmediateField(call, 1, 16), {getArgument(0)});
    case id::amdgcn_ds_sub_gs_reg_rtn:
      return emitGdsAccess(ds_sub_gs_reg_rtn, getImmediateField(call, 1, 16), {getArgument(0)});
    case id::amdgcn_ds_ordered_add:
    case id::amdgcn_ds_ordered_swap: {
      const CallingConvention stage = source_.callingConvention;
      const uint64_t shaderType = target_.isAtLeast(Generation::Gfx11)   ? 0
                                  : stage == CallingConvention::AmdgpuPs ? 1
                                  : stage == CallingConvention::AmdgpuVs ? 2
                                  : stage == CallingConvention::AmdgpuGs ? 3
                                                                         : 0;
      const uint64_t index = getImmediate(call, 5);
      const uint64_t extraDwordCount = target_.isAtLeast(Generation::Gfx10) ? (index >> 24) - 1 : index >> 24;
      if (extraDwordCount > 3) throw Unsupported("ds_ordered_count with a dword count outside the range 1 to 4");
      if ((index & 0xffffc0) != 0 || (extraDwordCount != 0 && !target_.isAtLeast(Generation::Gfx10)))
        rejectImmediate(call, 5, "has bits set outside the counter index and dword count fields");
      if (getImmediate(call, 7) > getImmediate(call, 6))
        rejectImmediate(call, 7, "sets wave_done without wave_release");
      const uint64_t control = getImmediate(call, 6) | getImmediate(call, 7) << 1 | shaderType << 2 |
                               (intrinsicId == id::amdgcn_ds_ordered_swap ? 1 << 4 : 0) | extraDwordCount << 6;
      return emitGdsAccess(ds_ordered_count, (index & 63) << 2 | control << 8, {getArgument(1), getArgument(0)});
    }
    default: return false;
  }
}

bool BodyImporter::tryImportInterpolation(const source::Operation& call, Values& out) {
  using enum isa::Op;
  const auto getArgument = [&](unsigned index) { return getScalar(call.getOperand(index)); };
  // The channel, the attribute and the optional `high` flag immediately precede the M0 argument.
  const auto emitParameterInst = [&](isa::Op op, unsigned channel, Values operands, uint64_t parameterSlot = 0) {
    requireInstruction(op, call);
    const unsigned m0Index = call.getArgumentCount() - 1;
    const bool high = channel + 2 < m0Index && op != v_interp_mov_f32 && getImmediate(call, channel + 2) != 0;
    constexpr uint32_t kMaxAttribute = 32;
    const auto attribute = uint32_t(getImmediate(call, channel + 1));
    if (attribute > kMaxAttribute) rejectImmediate(call, channel + 1, "is not an attribute from 0 to 32");
    const auto payload =
        uint32_t(attribute | getImmediateField(call, channel, 2) << 6 | (high ? 1 << 8 : 0) | parameterSlot << 16);
    operands.push_back(getArgument(m0Index));
    return builder_.appendInst(Op::Parameter, Type::B32, operands,
                               TargetInstInfo{.op = op, .payload = payload}.toImmediate());
  };
  const auto appendResult = [&](Value value) {
    out.push_back(value);
    return true;
  };
  // `highHalfMask` has one bit for each source whose high half is read.
  const auto emitInregInterpolation = [&](isa::Op op, uint32_t highHalfMask = 0) {
    requireInstruction(op, call);
    const TargetInstInfo targetOp{.op = op,
                                  .payload = highHalfMask != 0 && getImmediate(call, 3) != 0 ? highHalfMask : 0};
    return appendResult(builder_.appendInst(Op::Interpolate, Type::B32,
                                            std::array{getArgument(0), getArgument(1), getArgument(2)},
                                            targetOp.toImmediate()));
  };
  constexpr uint64_t kFirstVertex = 2;
  switch (getIntrinsic(call)) {
    case id::amdgcn_interp_mov:
      if (getImmediate(call, 0) > kFirstVertex)
        rejectImmediate(call, 0, "is not one of the parameters P10, P20 and P0");
      return appendResult(emitParameterInst(v_interp_mov_f32, 1, {}, getImmediate(call, 0)));
    case id::amdgcn_interp_p1: return appendResult(emitParameterInst(v_interp_p1_f32, 1, {getArgument(0)}));
    case id::amdgcn_interp_p2:
      return appendResult(emitParameterInst(v_interp_p2_legacy_f32, 2, {getArgument(1), getArgument(0)}));
    case id::amdgcn_interp_p1_f16:
      if (!target_.hasFeature(Feature::LdsBanks16))
        return appendResult(emitParameterInst(v_interp_p1ll_f16, 1, {getArgument(0)}));
      return appendResult(emitParameterInst(
          v_interp_p1lv_f16, 1, {getArgument(0), emitParameterInst(v_interp_mov_f32, 1, {}, kFirstVertex)}));
    case id::amdgcn_interp_p2_f16:
      return appendResult(emitParameterInst(v_interp_p2_f16, 2, {getArgument(1), getArgument(0)}));
    case id::amdgcn_interp_inreg_p10: return emitInregInterpolation(v_interp_p10_f32);
    case id::amdgcn_interp_inreg_p2: return emitInregInterpolation(v_interp_p2_f32);
    case id::amdgcn_interp_inreg_p10_f16: return emitInregInterpolation(v_interp_p10_f16_f32, 0b101);
    case id::amdgcn_interp_inreg_p2_f16: return emitInregInterpolation(v_interp_p2_f16_f32, 0b001);
    case id::amdgcn_interp_p10_rtz_f16: return emitInregInterpolation(v_interp_p10_rtz_f16_f32, 0b101);
    case id::amdgcn_interp_p2_rtz_f16: return emitInregInterpolation(v_interp_p2_rtz_f16_f32, 0b001);
    case id::amdgcn_lds_param_load:
      function_.attributes.changesExecMode = true;
      return appendResult(emitParameterInst(lds_param_load, 0, {}));
    case id::amdgcn_lds_direct_load:
      requireInstruction(lds_direct_load, call);
      if (getTupleType(call.type) != Type::B32) throw Unsupported("an LDS direct load of more than 32 bits");
      function_.attributes.changesExecMode = true;
      unpackTuple(builder_.appendInst(Op::DirectLoad, Type::B32, std::array{getArgument(0)},
                                      TargetInstInfo{lds_direct_load}.toImmediate()),
                  call.type, out);
      return true;
    default: return false;
  }
}

bool BodyImporter::tryImportShaderIntrinsic(const source::Operation& call, Values& out) {
  const auto getArgument = [&](unsigned index) { return getScalar(call.getOperand(index)); };
  const auto appendResult = [&](Value value) {
    out.push_back(value);
    return true;
  };
  const Type maskType = ir::getTupleType(target_.getLaneMaskDwordCount());
  const auto importExecModeCopy = [&](ExecMode execMode, uint64_t options = 0) {
    function_.attributes.changesExecMode = true;
    return mapDwords(call, 0, 0, out, [&](Value x, Value) {
      return builder_.appendInst(Op::InExecMode, Type::B32, {&x, 1}, uint64_t(execMode) | options);
    });
  };
  const auto emitInitExec = [&](Values operands) {
    if (!function_.attributes.shader || builder_.getBlock() != 0 ||
        !(function_.isConst(operands[0]) || isOneOf<Op::Argument, Op::AbstractArgument>(function_[operands[0]].op)))
      throw Unsupported(
          "llvm.amdgcn.init.exec outside a shader's entry block, or with an operand that is not a constant or an "
          "argument");
    builder_.appendInst(Op::InitExec, Type::Void, operands);
    return true;
  };
  switch (getIntrinsic(call)) {
    case id::amdgcn_exp:
    case id::amdgcn_exp_compr:
    case id::amdgcn_exp_row: importExport(call); return true;
    case id::amdgcn_kill: importKill(call, false); return true;
    case id::amdgcn_wqm_demote: importKill(call, true); return true;
    case id::amdgcn_ps_live:
    case id::amdgcn_live_mask:
      function_.attributes.changesExecMode = true;
      return appendResult(builder_.appendInst(Op::IsLive, Type::Bool, {}));
    case id::amdgcn_wqm_vote: {
      const TargetInstInfo wqmOp{target_.waveSize == 64 ? isa::Op::s_wqm_b64 : isa::Op::s_wqm_b32};
      const Value votes = builder_.createInst(Op::Ballot, maskType, {getArgument(0)});
      return appendResult(
          builder_.createInst(Op::InverseBallot, Type::Bool,
                              {builder_.createInst(Op::ConvergentTargetInst, maskType, {votes}, wqmOp.toImmediate(),
                                                   ir::flag::kAlwaysUniform)}));
    }
    case id::amdgcn_softwqm: return importExecModeCopy(ExecMode::Wqm, ir::kSoftWqm);
    case id::amdgcn_wqm: return importExecModeCopy(ExecMode::Wqm);
    case id::amdgcn_strict_wqm: return importExecModeCopy(ExecMode::StrictWqm);
    case id::amdgcn_wwm:
    case id::amdgcn_strict_wwm: return importExecModeCopy(ExecMode::StrictWwm);
    case id::amdgcn_set_inactive:
    case id::amdgcn_set_inactive_chain_arg:
      function_.attributes.changesExecMode = true;
      return mapDwords(call, 0, 1, out, [&](Value active, Value inactive) {
        return builder_.appendInst(Op::SetInactive, Type::B32, std::array{active, inactive});
      });
    case id::amdgcn_init_exec: return emitInitExec({builder_.getConstant(maskType, getImmediate(call, 0))});
    case id::amdgcn_init_exec_from_input:
      return emitInitExec({getArgument(0), builder_.getInt32(getImmediateField(call, 1, 5))});
    case id::amdgcn_cs_chain: importChainCall(call); return true;
    case id::amdgcn_implicit_buffer_ptr: {
      if (!function_.attributes.shader || function_.attributes.shader->isChain || target_.os != Os::Mesa)
        return false;
      const Value low = getOrCreateSgprArgument(0);
      return appendResult(builder_.createConcat(low, getOrCreateSgprArgument(1)));
    }
    case id::amdgcn_pops_exiting_wave_id:
      if (!target_.isAtLeast(Generation::Gfx9) || target_.isAtLeast(Generation::Gfx11)) rejectIntrinsic(call);
      return appendResult(
          builder_.appendInst(Op::ReadRegister, Type::B32, {}, reg::kPopsExitingWaveId.getNumber()));
    default: return tryImportInterpolation(call, out) || tryImportGdsIntrinsic(call, out);
  }
}

}  // namespace riptide::import
