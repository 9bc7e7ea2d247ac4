// Inserts the switches between WQM, Exact mode and the strict modes, and expands kills (LLVM: SIWholeQuadMode).
//
// A function that needs helper lanes enters WQM at its start and keeps the live lanes in a mask. It leaves WQM
// permanently at the first top-level position after the last instruction that needs WQM. Until then, each sequence
// of stores, atomics and exports is bracketed by a switch to Exact mode, and strict-mode sequences are bracketed
// likewise. The pass runs after VGPR allocation, because copies and spills must execute with the block's own exec
// mask.
#include "gcn/exec_mask/exec_mask.h"
#include "gcn/exec_mask/top_level_blocks.h"
#include "gcn/mir/builder.h"
#include "llvm/ADT/STLExtras.h"

namespace riptide::gcn {
namespace {

using enum isa::Op;
using ir::ExecMode;

class ExecModeInserter : Builder {
 public:
  using Builder::Builder;

  void runPass() {
    analyzeFunction();
    for (BlockId block = 0; block < function_.cfg.size(); ++block) rewriteBlock(block);
  }

 private:
  void analyzeFunction() {
    for (BlockId block = 0; block < function_.cfg.size(); ++block) {
      for (InstId id : function_.blocks[block]) {
        const Inst& inst = function_[id];
        if (inst.execMode == ExecMode::Wqm) {
          lastWqmInst_ = id;
          wqmExitBlock_ = block;
          isInWqm_ |= inst.pseudo != Pseudo::SchedBarrier || !(inst.aux & ir::kSoftWqm);
        }
        hasDivergentKill_ |= inst.pseudo == Pseudo::Kill && !(inst.aux & ir::kill::kAllLanes);
        readsLiveMask_ |= inst.pseudo == Pseudo::LiveMask;
      }
    }
    if (!isInWqm_) {
      lastWqmInst_ = {};
      wqmExitBlock_ = kNoBlock;
    }
    if (readsLiveMask_ || isInWqm_ || hasDivergentKill_)
      liveMask_ = createMultiDefRegister(Bank::Sgpr, target_.getLaneMaskDwordCount());
    if (!isInWqm_) return;
    isTopLevel_ = findTopLevelBlocks(function_, false);
    const std::vector<bool> canExitWqm = findTopLevelBlocks(function_, true);
    for (; wqmExitBlock_ < function_.cfg.size() && !canExitWqm[wqmExitBlock_]; ++wqmExitBlock_) lastWqmInst_ = {};
    mayExitInWqm_ = wqmExitBlock_ + 1 < function_.cfg.size() && !isTopLevel_[wqmExitBlock_];
  }

  /// Returns whether executing `inst` in helper lanes would be observable.
  bool needsExactMode(const Inst& inst) const {
    // Outside top-level blocks only helper lanes may be active, and v_readfirstlane must then read one of those.
    if (inst.op == v_readfirstlane_b32) return isTopLevel_[getBlock()];
    if (inst.op == isa::Op::exp || inst.pseudo == Pseudo::Call) return true;
    if (!(inst.flags & Inst::kHasMemoryOperand) ||
        !isa::getOpInfo(inst.op).hasTrait(isa::trait::kStore | isa::trait::kAtomic))
      return false;
    // Helper lanes also store to LDS, because older drivers compute derivatives through LDS.
    const ir::AddressSpace space = function_.source->memoryOperands[inst.aux].space;
    return space != ir::AddressSpace::Private && space != ir::AddressSpace::Local;
  }

  ExecMode getRequiredMode(const Inst& inst) const {
    if (inst.pseudo == Pseudo::Undef || inst.pseudo == Pseudo::SchedBarrier) return currentMode_;
    if (ir::isStrictExecMode(inst.execMode)) return inst.execMode;
    if (isInWqm_ && needsExactMode(inst)) return ExecMode::Exact;
    const isa::OpInfo& info = isa::getOpInfo(inst.op);
    const auto isExecOperand = [](const Operand& operand) {
      return operand.kind == OperandKind::Physical && operand.code == reg::kExec;
    };
    const bool isScalar =
        inst.pseudo == Pseudo::Copy
            ? function_.getDefs(inst)[0].kind == Bank::Sgpr || function_.getDefs(inst)[0].code == reg::kM0
            : inst.pseudo == Pseudo::None && !(inst.flags & Inst::kHasSideEffects) &&
                  (info.format == isa::Format::None || isa::isScalarFormat(info.format) ||
                   inst.op == v_readlane_b32);
    return isScalar && llvm::none_of(function_.getOperands(inst), isExecOperand) ? currentMode_ : ExecMode::Default;
  }

  /// Switches exec to `mode`. Returning to the default mode preserves SCC; the other switches occur only where SCC
  /// is dead.
  void switchMode(ExecMode mode) {
    if (mode == currentMode_) return;
    if (currentMode_ != ExecMode::Default) emitLaneMaskOp(s_mov_b32, {makeExecOperand()}, {savedExec_});
    currentMode_ = mode;
    if (mode == ExecMode::Default) return;
    savedExec_ = createVirtualRegister(Bank::Sgpr, target_.getLaneMaskDwordCount());
    if (mode == ExecMode::StrictWqm) {
      emitLaneMaskOp(s_mov_b32, {savedExec_}, {makeExecOperand()});
      emitLaneMaskOp(s_wqm_b32, {makeExecOperand()}, {makeExecOperand()});
      return;
    }
    const bool isWwm = mode == ExecMode::StrictWwm;
    emitLaneMaskOp(isWwm ? s_or_saveexec_b32 : s_and_saveexec_b32, {savedExec_},
                   {isWwm ? makeConstant(~uint64_t{0}, savedExec_.dwordCount) : liveMask_})
        .flags |= Inst::kHasSideEffects;
  }

  OperandRange convertOperands(std::span<const Operand> operands) {
    if (operands[0].kind == OperandKind::Constant)
      return makeConstant(int32_t(operands[0].value), target_.getLaneMaskDwordCount());
    llvm::SmallVector<OperandComponent, 2> components;
    for (const Operand& operand : operands) components.push_back({operand.value, operand.kind});
    return makeOperandRange(components);
  }

  void expandKill(OperandRange keepMask, uint32_t killFlags) {
    const bool tracksLiveMask = isInWqm_ || readsLiveMask_ || hasDivergentKill_ || mayExitInWqm_;
    if (!tracksLiveMask)
      emitLaneMaskOp(s_and_b32, {makeExecOperand()}, {makeExecOperand(), keepMask});
    else if (killFlags & ir::kill::kAllLanes)
      emitLaneMaskOp(s_and_b32, {liveMask_}, {liveMask_, keepMask});
    else {
      const OperandRange killed = createVirtualRegister(Bank::Sgpr, liveMask_.dwordCount);
      emitLaneMaskOp(s_and_not1_b32, {killed}, {makeExecOperand(), keepMask});
      emitLaneMaskOp(s_and_not1_b32, {liveMask_}, {liveMask_, killed});
    }
    if (function_.source->attributes.shader->endsIfAllLanesKilled)
      emitInst({.pseudo = Pseudo::EarlyTerminate, .flags = Inst::kHasSideEffects}, {}, {});
    if (tracksLiveMask && killFlags == ir::kill::kAllLanes)
      emitLaneMaskOp(s_and_b32, {makeExecOperand()}, {makeExecOperand(), keepMask});
  }

  void exitWqm() {
    switchMode(ExecMode::Default);
    if (!isAtEndpgm_) emitLaneMaskOp(s_and_b32, {makeExecOperand()}, {makeExecOperand(), liveMask_});
    // If every live lane has taken an early exit, exec is now zero, and a uniform loop on VCC would never end.
    if (mayExitInWqm_) emitInst({.pseudo = Pseudo::SkipIfNoLanes, .flags = Inst::kHasSideEffects}, {}, {});
    isInWqm_ = false;
  }

  /// Returns the index after the Entry instruction and the instructions that initialise exec.
  size_t findBodyStart(std::span<const InstId> insts) const {
    const auto setsExec = [&](InstId id) {
      return function_[id].defCount != 0 && function_.getDefs(function_[id])[0].kind == OperandKind::Physical &&
             function_.getDefs(function_[id])[0].code.isInRange(reg::kExec, 2);
    };
    return std::max<size_t>(1, insts.rend() - std::find_if(insts.rbegin(), insts.rend(), setsExec));
  }

  void rewriteBlock(BlockId block) {
    const InstList insts = std::exchange(function_.blocks[block], {});
    setBlock(block);
    size_t next = block == 0 ? findBodyStart(insts) : 0;
    function_.blocks[block].reserve(insts.size());
    function_.blocks[block].assign(insts.begin(), insts.begin() + std::ptrdiff_t(next));
    if (block == 0 && liveMask_) emitLaneMaskOp(s_mov_b32, {liveMask_}, {makeExecOperand()});
    if (block == 0 && isInWqm_) emitLaneMaskOp(s_wqm_b32, {makeExecOperand()}, {makeExecOperand()});
    const auto updateAtEndpgm = [&] {
      isAtEndpgm_ = next + 1 == insts.size() && function_.cfg[block].succs.empty() &&
                    function_.source->attributes.endsProgram();
    };
    updateAtEndpgm();
    const bool restoresLiveMask =
        block + 1 == function_.cfg.size() && block != 0 && (hasDivergentKill_ || mayExitInWqm_);
    if (restoresLiveMask && !isAtEndpgm_ && !isInWqm_) emitLaneMaskOp(s_mov_b32, {makeExecOperand()}, {liveMask_});
    bool mustExitWqm = block == wqmExitBlock_ && !lastWqmInst_;

    while (next < insts.size()) {
      updateAtEndpgm();
      const InstId id = insts[next++];
      const Inst inst = function_[id];
      // The copies into a return's registers precede the return, and the shader epilog expects Exact mode.
      const bool isLastReturn = id == lastWqmInst_ && inst.pseudo == Pseudo::Return;
      mustExitWqm |= isLastReturn;
      if (mustExitWqm && !(inst.flags & Inst::kGlued)) {
        exitWqm();
        mustExitWqm = false;
      }
      if (!isAtEndpgm_) switchMode(getRequiredMode(inst));
      if (inst.pseudo == Pseudo::Kill)
        expandKill(convertOperands(function_.getUses(inst)), inst.aux);
      else if (inst.pseudo == Pseudo::LiveMask)
        emitLaneMaskOp(s_mov_b32, {convertOperands(function_.getDefs(inst))}, {liveMask_});
      else
        function_.blocks[block].push_back(id);
      mustExitWqm |= id == lastWqmInst_ && !isLastReturn;
    }
    if (isAtEndpgm_) currentMode_ = ExecMode::Default;
    mustExitWqm ? exitWqm() : switchMode(ExecMode::Default);
  }

  std::vector<bool> isTopLevel_;
  OperandRange liveMask_;
  OperandRange savedExec_;  // the block's exec mask, while another mode is active
  ExecMode currentMode_ = ExecMode::Default;
  bool isInWqm_ = false;
  bool hasDivergentKill_ = false;
  bool readsLiveMask_ = false;
  bool mayExitInWqm_ = false;  // some lanes branch to the exit block before WQM ends
  bool isAtEndpgm_ = false;    // only s_endpgm remains
  BlockId wqmExitBlock_ = kNoBlock;
  InstId lastWqmInst_;  // null unless it is in `wqmExitBlock_`
};

}  // namespace

void insertExecModeSwitches(Function& function, const Target& target) {
  if (function.source->attributes.changesExecMode) ExecModeInserter(function, target).runPass();
}

}  // namespace riptide::gcn
