// Combines that fold data movement into an instruction: D16 loads and DPP operands.
#include "gcn/combine/combiner.h"
#include "gcn/isel/alu_table.h"
#include "llvm/ADT/STLExtras.h"

namespace riptide::gcn {
namespace {

/// Returns true if `old` is the identity element of `op`, so that lanes disabled by the DPP move can also skip
/// `op`.
bool isIdentityElement(ir::Op op, uint64_t old) {
  using enum ir::Op;
  if (op == Add || op == Or || op == Xor || op == UMax) return old == 0;
  if (op == And || op == UMin) return old == UINT32_MAX;
  return (op == SMin && old == INT32_MAX) || (op == SMax && old == uint32_t(INT32_MIN));
}

constexpr uint32_t kMaxQuadPermControl = 0xff;

/// Returns true if `dppControl` is quad_perm, row_ror, row_mirror, row_half_mirror, row_share or row_xmask.
bool hasSourceForEachLane(uint32_t dppControl) {
  constexpr uint32_t kFirstRowRor = 0x121, kLastRowRor = 0x12f, kRowMirror = 0x140, kRowHalfMirror = 0x141;
  constexpr uint32_t kFirstRowShare = 0x150, kLastRowXmask = 0x16f;
  return dppControl <= kMaxQuadPermControl || (dppControl >= kFirstRowRor && dppControl <= kLastRowRor) ||
         dppControl == kRowMirror || dppControl == kRowHalfMirror ||
         (dppControl >= kFirstRowShare && dppControl <= kLastRowXmask);
}

}  // namespace

/// Combines a 16-bit load that is only packed into a high half into a d16_hi load. With SRAM ECC such a load clears
/// the low half, so the combine is disabled.
bool Combiner::combineD16HighLoad() {
  const Value load = getOperand(0);
  const Value low = getOperand(1);
  if (getImmediate(current_) != ir::kPackLowHalves || !function_.hasOpcode(load, Op::Load) ||
      useCounts_[load] != 1 || !function_[load].isOnVectorUnit() ||
      function_.getMemoryOperand(load).byteCount != 2 || function_.getMemoryOperand(load).signExtends ||
      !function_.getMemoryOperand(load).isSimple() ||
      function_[load].operandCount != function_.getMemoryOperand(load).getDataOperandIndex() ||
      !target_.isAtLeast(Generation::Gfx9) || target_.hasFeature(Feature::D16LoadClearsOtherHalf))
    return false;
  ir::Values operands(function_.getOperands(load).begin(), function_.getOperands(load).end());
  operands.push_back(low);
  if (cfgInfo_.getLoop(function_[load].block) != cfgInfo_.getLoop(function_[current_].block)) return false;
  if (valueInfo_[low].position >= valueInfo_[load].position || function_.hasOpcode(low, Op::Phi) ||
      !cfgInfo_.dominates(function_[low].block, function_[load].block))
    return followsLastEffect(load) && rewriteTo(Op::Load, operands, getImmediate(load));
  function_.setOperands(load, operands);
  function_[load].possibleOnes = function_[current_].possibleOnes;
  function_[load].signBitCount = function_[current_].signBitCount;
  ++useCounts_[low];
  return rewriteTo(Op::Extract, {load});
}

/// Computes a conservative subset of the values that exec_mask/ will evaluate in WWM or WQM.
void Combiner::inferExecModes() {
  // std::max selects the mode that takes precedence.
  static_assert(areConsecutive({ir::ExecMode::Default, ir::ExecMode::Wqm, ir::ExecMode::Exact,
                                ir::ExecMode::StrictWqm, ir::ExecMode::StrictWwm}));
  const auto terminatesLanes = [&](Value value) {
    return function_.hasOpcode(value, Op::Kill) && !(getImmediate(value) & ir::kill::kDemotes);
  };
  std::vector<bool> hasWholeQuads(function_.cfg.size());
  // In blocks before `reconvergenceBlock`, some lanes of a quad may be inactive.
  for (BlockId id = 0, reconvergenceBlock = 0;
       id < function_.cfg.size() && function_.attributes.shader && function_.attributes.shader->isPixel; ++id) {
    const ir::Block& block = function_.blocks[id];
    if (llvm::any_of(block.insts, terminatesLanes)) break;
    hasWholeQuads[id] = id >= reconvergenceBlock && cfgInfo_.getLoop(id) == kNoBlock;
    if (id < reconvergenceBlock || (block.condition && function_[block.condition].isDivergent()))
      for (BlockId succ : function_.cfg[id].succs) reconvergenceBlock = std::max(reconvergenceBlock, succ);
  }
  for (BlockId id = function_.cfg.size(); id-- > 0;) {
    for (Value value : llvm::reverse(function_.blocks[id].insts)) {
      const ir::Inst& inst = function_[value];
      ir::ExecMode& execMode = valueInfo_[value].execMode;
      if (inst.op == Op::InExecMode) execMode = ir::ExecMode(inst.imm);
      if (execMode == ir::ExecMode::Wqm && !hasWholeQuads[id] && inst.op == Op::ConvergentTargetInst)
        execMode = ir::ExecMode::Default;
      if (execMode == ir::ExecMode::Default || !inst.isOnVectorUnit()) continue;
      if (!hasTrait(inst.op, ir::trait::Pure) && inst.op != Op::ConvergentTargetInst && inst.op != Op::InExecMode)
        continue;
      for (Value operand : function_.getOperands(value))
        valueInfo_[operand].execMode = std::max(valueInfo_[operand].execMode, execMode);
    }
  }
}

/// Removes the `old` operand of a DPP move that writes every lane. With bound_ctrl, a lane whose source lane is
/// inactive reads 0.
bool Combiner::removeDppOldOperand() {
  constexpr uint32_t kAllRowsAndBanks = 0xff << 16, kDppControlMask = 0x1ff;
  TargetInstInfo targetOp = TargetInstInfo::fromImmediate(getImmediate(current_));
  if (targetOp.form != isa::Form::Dpp || (targetOp.payload & kAllRowsAndBanks) != kAllRowsAndBanks) return false;
  const uint32_t dppControl = targetOp.payload & kDppControlMask;
  const ir::ExecMode execMode = valueInfo_[current_].execMode;
  const bool hasSources = execMode == ir::ExecMode::StrictWwm
                              ? hasSourceForEachLane(dppControl)
                              : execMode != ir::ExecMode::Default && dppControl <= kMaxQuadPermControl;
  if (!hasSources && !(targetOp.options & TargetInstInfo::kBoundCtrl) && !function_.isConst(getOperand(1), 0) &&
      !function_.hasOpcode(getOperand(1), Op::Undef))
    return false;
  targetOp.options = TargetInstInfo::kBoundCtrl;
  return rewriteTo(Op::ConvergentTargetInst, {getOperand(0)}, targetOp.toImmediate());
}

/// Folds a DPP v_mov_b32 into the first source of the current instruction.
bool Combiner::foldDppMove() {
  if (!hasConvergentInst_) return false;
  const Op op = function_[current_].op;
  return matchCommutative(current_, [&](Value move, Value other) {
    if (!canFold(move, Op::ConvergentTargetInst)) return false;
    TargetInstInfo targetOp = TargetInstInfo::fromImmediate(getImmediate(move));
    if (targetOp.op != isa::Op::v_mov_b32 || targetOp.form != isa::Form::Dpp || !followsLastEffect(move) ||
        !function_[other].isOnVectorUnit())
      return false;
    targetOp.op = getAluOpcodes(op, Type::B32).vector;
    if (!isa::isAvailable(targetOp.op, target_) || !isa::hasForm(targetOp.op, targetOp.form, target_)) return false;
    if (!(targetOp.options & TargetInstInfo::kLastIsTiedInput))
      return rewriteTo(Op::ConvergentTargetInst, {getOperand(move, 0), other}, targetOp.toImmediate());
    return function_.isConst(getOperand(move, 1)) && isIdentityElement(op, getImmediate(getOperand(move, 1))) &&
           rewriteTo(Op::ConvergentTargetInst, {getOperand(move, 0), other, other}, targetOp.toImmediate());
  });
}

}  // namespace riptide::gcn
