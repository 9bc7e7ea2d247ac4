// Verifies the exec-mask invariant, which relates the linear CFG to the logical CFG that it was built from.
//
// Let L be the lanes that are in a block in the logical CFG. The live lanes are those that entered the function and
// are not killed; the others in L are helper lanes. For any outcomes of the branches:
//
// 1. Order. The wave executes a block once each time that L has a live lane, and always the earliest such block. So
//    no lane is lost, and none executes an instruction twice.
// 2. Mask. At each instruction of the block that depends on exec, exec is
//      all lanes              in StrictWwm,
//      the quads of L         in StrictWqm,
//      the live lanes of L    at an export, a call, or a store that other invocations can see,
//      L                      otherwise, where helper lanes may be absent after the last instruction
//                             that needs them.
//    So a temporary change of exec is undone before the next ordinary instruction.
// 3. Return. At a return to a caller or an epilog, exec is the live lanes: exec at entry, less the killed lanes.
//    The wave terminates early only if no lane is live.
// 4. Empty blocks. If L is empty, or has only helper lanes after the wave has left WQM, the wave either skips the
//    block or executes it with exec = 0. It then executes no instruction with an effect that exec does not mask.
//
// The verifier interprets the branches and lane-mask instructions of the linear CFG, in lockstep with a
// LogicalExecutor, for several seeded choices of branch outcomes. Other instructions yield random values. It is a
// test, not a proof. It interprets virtual SGPRs, since verifyAllocation proves that the physical ones hold them.
// Writes of exec by the source program (init.exec, write_register, inline assembly) are taken to leave it
// unchanged.
#include "gcn/text/text.h"
#include "gcn/verify/logical_executor.h"
#include "gcn/verify/verify.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"
#include "support/bits.h"
#include "support/verifier_error.h"

namespace riptide::gcn {
namespace {

using enum isa::Op;
using ir::ExecMode;

/// More runs cover more combinations of branch outcomes, and take proportionally longer.
constexpr unsigned kRunCount = 12, kSingleBlockRunCount = 2;

llvm::FormattedNumber formatMask(LaneMask mask) { return llvm::format_hex(mask, 0); }

bool isCmpx(const Inst& inst) {
  const isa::OpInfo& info = isa::getOpInfo(inst.op);
  return info.format == isa::Format::Vopc && info.hasTrait(isa::trait::kWritesExec);
}

bool dependsOnExec(const Function& function, const Inst& inst) {
  const auto isExec = [](const Operand& use) {
    return use.kind == OperandKind::Physical && use.code.isInRange(reg::kExec, 2);
  };
  const auto isVector = [](const Operand& operand) {
    return operand.kind == Bank::Vgpr || operand.kind == Bank::Agpr;
  };
  if (llvm::any_of(function.getUses(inst), isExec)) return true;
  switch (inst.pseudo) {
    case Pseudo::None: return isa::getOpInfo(inst.op).hasTrait(isa::trait::kReadsExec);
    case Pseudo::Copy:
    case Pseudo::ParallelCopy:
    case Pseudo::Spill:
    case Pseudo::Reload: return isVector(function.getOperands(inst)[0]);
    case Pseudo::Call:
    case Pseudo::Return:
    case Pseudo::Asm: return true;
    default: return false;
  }
}

/// Returns whether other invocations could observe that a helper lane executes `inst`.
bool isVisibleOutsideWave(const Function& function, const Inst& inst) {
  if (inst.op == isa::Op::exp || inst.pseudo == Pseudo::Call) return true;
  if (!(inst.flags & Inst::kHasMemoryOperand) ||
      !isa::getOpInfo(inst.op).hasTrait(isa::trait::kStore | isa::trait::kAtomic))
    return false;
  const ir::AddressSpace space = function.source->memoryOperands[inst.aux].space;
  return space != ir::AddressSpace::Private && space != ir::AddressSpace::Local;
}

/// Returns whether `inst` may have an effect, or fault, even if exec is 0.
bool hasUnmaskedEffect(const Inst& inst) {
  if (inst.pseudo != Pseudo::None)
    return llvm::is_contained({Pseudo::Branch, Pseudo::Call, Pseudo::Return, Pseudo::Asm, Pseudo::Trap},
                              inst.pseudo);
  const isa::OpInfo& info = isa::getOpInfo(inst.op);
  return info.format == isa::Format::Smem || info.format == isa::Format::Export ||
         (isa::isScalarAlu(info.format) && (inst.flags & Inst::kHasSideEffects)) ||
         info.hasTrait(isa::trait::kIgnoresExec | isa::trait::kAlwaysGds);
}

/// Returns the result of the scalar lane-mask operation `op`, or nothing for another operation. The second source
/// of a saveexec operation is exec, and its result is the new exec.
std::optional<uint64_t> evaluateMaskOp(isa::Op op, uint64_t x, uint64_t y) {
  // clang-format off
  switch (op) {
    case s_mov_b32: case s_mov_b64: return x;
    case s_wqm_b32: case s_wqm_b64: return expandToQuads(x);
    case s_and_b32: case s_and_b64: case s_and_saveexec_b32: case s_and_saveexec_b64: return x & y;
    case s_or_b32: case s_or_b64: case s_or_saveexec_b32: case s_or_saveexec_b64: return x | y;
    case s_xor_b32: case s_xor_b64: case s_xor_saveexec_b32: case s_xor_saveexec_b64: return x ^ y;
    case s_and_not1_b32: case s_and_not1_b64: case s_and_not1_saveexec_b32: case s_and_not1_saveexec_b64: return x & ~y;
    case s_and_not0_saveexec_b32: case s_and_not0_saveexec_b64: return ~x & y;
    default: return std::nullopt;
  }
  // clang-format on
}

class ExecMaskVerifier {
 public:
  ExecMaskVerifier(const Function& logical, const Function& linear, const Target& target)
      : logical_(logical),
        linear_(linear),
        allLanes_(makeLowMask(target.waveSize)),
        logicalInsts_(linear.insts.size()),
        reference_(logical, matchInsts(), state_, random_) {}

  void verifyFunction() {
    const unsigned runCount = logical_.cfg.size() == 1 ? kSingleBlockRunCount : kRunCount;
    for (unsigned run = 0; run < runCount; ++run)
      executeRun(linear_.startsWithFullExec || run % 4 == 0 ? allLanes_ : (random_() | 1) & allLanes_);
  }

 private:
  /// Fills `logicalInsts_`, and returns a flag for each logical instruction that the linear CFG has. Instructions
  /// keep their ids, except that a v_cmpx replaces a comparison. A rematerialisable constant may move.
  std::vector<bool> matchInsts() {
    std::vector<bool> isMatched(logical_.insts.size());
    std::vector<bool> isLogical(linear_.insts.size());
    llvm::DenseMap<uint32_t, InstId> lastComparisons;  // keyed by Inst::origin
    for (const InstList& insts : logical_.blocks) {
      for (InstId id : insts) {
        const Inst& inst = logical_[id];
        isLogical[id.index] =
            inst.pseudo != Pseudo::Copy ||
            !logical_.vregs[logical_.getDefs(inst)[0].getVregInBank(Bank::Sgpr)].isRematerializable;
        if (isa::getOpInfo(inst.op).format == isa::Format::Vopc) lastComparisons[inst.origin.index] = id;
      }
    }
    for (const InstList& insts : linear_.blocks) {
      for (InstId id : insts) {
        if (isLogical[id.index])
          logicalInsts_[id] = id;
        else if (isCmpx(linear_[id]))
          logicalInsts_[id] = lastComparisons.lookup(linear_[id].origin.index);
        isMatched[logicalInsts_[id].index] = true;
      }
    }
    return isMatched;
  }

  template <typename... Parts>
  [[noreturn]] void reportError(const Parts&... parts) const {
    const std::string inst = inst_ ? '`' + formatInst(linear_, linear_[inst_]) + '`' : "the end";
    throwVerifierError("exec mask: ", inst, " of linear block b", block_, ' ', parts...);
  }

  [[noreturn]] void reportWrongOrder(const char* problem) const {
    if (!reference_.getNextInst()) reportError(problem, ", but every lane has left the function");
    reportError(problem, " with exec ", formatMask(state_.exec), ", but lanes ",
                formatMask(reference_.getBlockLanes()), " must first execute `",
                formatInst(logical_, logical_[reference_.getNextInst()]), "` of logical block b",
                reference_.getBlock());
  }

  void executeRun(LaneMask entryLanes) {
    state_.sgprs.resize(linear_.vregs.size());
    for (auto [value, info] : llvm::zip(state_.sgprs, linear_.vregs))
      value = info.isRematerializable ? info.constantValue : uint32_t(random_());
    state_.exec = entryLanes;
    disabledHelperLanes_ = 0;
    idleBlockCount_ = 0;
    reference_.startRun(entryLanes);
    for (block_ = 0; !reference_.isAborted(); block_ = linear_.cfg[block_].succs[succIndex_]) {
      succIndex_ = 0;
      for (InstId id : linear_.blocks[block_]) {
        inst_ = id;
        executeInst();
        if (reference_.isAborted()) return;
      }
      inst_ = {};
      if (linear_.cfg[block_].succs.empty()) {
        if (!advanceReferenceTo({})) reportWrongOrder("leaves the function");
        return;
      }
      if (++idleBlockCount_ > 2 * linear_.cfg.size()) reportWrongOrder("is in an infinite loop");
    }
  }

  /// Discards blocks that have only helper lanes until `expected` is the reference's next instruction. Returns
  /// false if a live lane must execute another instruction first.
  bool advanceReferenceTo(InstId expected) {
    while (!reference_.isAborted() && reference_.getNextInst() != expected) {
      if (!reference_.getNextInst() || (reference_.getBlockLanes() & reference_.getLiveLanes()) != 0) return false;
      disabledHelperLanes_ |= reference_.getBlockLanes();
      reference_.discardBlockLanes();
    }
    return true;
  }

  void executeInst() {
    const InstId logicalId = logicalInsts_[inst_];
    if (!logicalId) return executeInsertedInst(linear_[inst_]);
    const Inst& inst = logical_[logicalId];
    // The exec update of a block that only ends the program may be omitted.
    const bool endsProgram = inst.pseudo == Pseudo::Return && logical_.source->attributes.endsProgram();
    if (state_.exec == 0 && logicalId != reference_.getNextInst() && !endsProgram) return executeInEmptyBlock(inst);
    if (!advanceReferenceTo(logicalId)) reportWrongOrder("is reached");
    if (reference_.isAborted()) return;
    idleBlockCount_ = 0;
    if (inst.pseudo == Pseudo::Branch) {
      succIndex_ = reference_.finishUniformBranch();
      return;
    }
    if (!endsProgram) checkExec(inst);
    const LaneMask exec = state_.exec;
    computeResults(logical_, inst);
    reference_.chooseConditions();
    state_.exec = logicalId == inst_ ? exec : exec & state_.readOperand(logical_.getDefs(inst));  // v_cmpx
    reference_.finishInst();
  }

  void executeInEmptyBlock(const Inst& inst) {
    if (!hasUnmaskedEffect(inst)) return computeResults(logical_, inst);
    reportError("is executed although no lane is in its block: no execz branch skips it");
  }

  /// Executes an instruction that the logical CFG does not have.
  void executeInsertedInst(const Inst& inst) {
    if (inst.pseudo == Pseudo::Branch) {
      if (inst.op != s_cbranch_execz && inst.op != s_cbranch_execnz)
        reportError("is neither a branch of the logical CFG nor a test of exec");
      succIndex_ = (state_.exec == 0) == (inst.op == s_cbranch_execz) ? 0 : 1;
    } else if (inst.pseudo == Pseudo::EarlyTerminate) {
      if (!scc_)
        reportError("terminates the wave while lanes ", formatMask(reference_.getLiveLanes()), " are live");
    } else {
      computeResults(linear_, inst);
    }
  }

  void checkExecBounds(LaneMask required, LaneMask allowed) const {
    const LaneMask expected = required | (state_.exec & allowed);
    if (state_.exec != expected)
      reportError("(logical block b", reference_.getBlock(), ") is executed with exec ", formatMask(state_.exec),
                  ", expected ", formatMask(expected));
  }

  void checkExec(const Inst& inst) {
    const bool isReturn = inst.pseudo == Pseudo::Return && ir::ReturnKind(inst.aux) == ir::ReturnKind::ToCaller;
    if (isReturn) return checkExecBounds(reference_.getLiveLanes(), 0);
    const LaneMask lanes = reference_.getBlockLanes();
    const LaneMask liveLanes = lanes & reference_.getLiveLanes();
    if (dependsOnExec(logical_, inst)) {
      if (inst.execMode == ExecMode::StrictWwm) {
        checkExecBounds(allLanes_, 0);
      } else if (inst.execMode == ExecMode::StrictWqm) {
        checkExecBounds(expandToQuads(liveLanes), expandToQuads(lanes));
      } else if (isVisibleOutsideWave(logical_, inst)) {
        checkExecBounds(liveLanes, lanes & reference_.getExitingLanes());
      } else {
        checkExecBounds(liveLanes, lanes);
        // v_readfirstlane may run without helper lanes, so that it reads a live lane.
        if (inst.op != v_readfirstlane_b32) disabledHelperLanes_ |= lanes & ~state_.exec;
      }
    }
    if (requiresHelperLanes(inst) && disabledHelperLanes_ != 0)
      reportError("needs whole quads, but helper lanes ", formatMask(disabledHelperLanes_), " have been disabled");
  }

  /// Updates the SGPRs, SCC and exec that `inst` of `function` writes.
  void computeResults(const Function& function, const Inst& inst) {
    const std::span<const Operand> defs = function.getDefs(inst), uses = function.getUses(inst);
    if (inst.pseudo == Pseudo::Reload) return;  // a virtual register keeps its value while it is spilled
    if (inst.pseudo == Pseudo::Copy || inst.pseudo == Pseudo::ParallelCopy) {
      llvm::SmallVector<uint64_t, 8> values;
      for (size_t i = 0; i < defs.size(); ++i) values.push_back(state_.readOperand(uses.subspan(i)));
      for (size_t i = 0; i < defs.size(); ++i) state_.writeOperand(defs.subspan(i), values[i]);
      return;
    }
    const isa::OpInfo& info = isa::getOpInfo(inst.op);
    const bool writesExec = info.hasTrait(isa::trait::kWritesExec);
    std::optional<uint64_t> result;
    if (info.format == isa::Format::Vopc) {
      result = random_() & state_.exec;
    } else if (isa::isScalarAlu(info.format) && !uses.empty()) {
      const auto second = uses.subspan(isVirtualRegister(uses[0].kind) ? uses[0].dwordCount : 1);
      result = evaluateMaskOp(inst.op, state_.readOperand(uses),
                              second.empty() ? state_.exec : state_.readOperand(second));
    }
    if (info.hasTrait(isa::trait::kWritesScc)) scc_ = result ? *result != 0 : random_() % 2 != 0;
    if (!result) {
      for (const Operand& def : defs)
        if (def.kind == Bank::Sgpr) state_.sgprs[def.getVreg()] = uint32_t(random_());
    } else if (!defs.empty()) {
      state_.writeOperand(defs, writesExec ? state_.exec : *result);
    }
    if (writesExec) state_.exec = result.value_or(random_()) & allLanes_;
  }

  const Function& logical_;
  const Function& linear_;
  const LaneMask allLanes_;
  IdVector<InstId, InstId> logicalInsts_;  // for each linear instruction; null if it has no counterpart
  std::mt19937_64 random_;
  ScalarState state_;
  LogicalExecutor reference_;

  BlockId block_ = 0;
  InstId inst_;
  unsigned succIndex_ = 0;
  bool scc_ = false;
  LaneMask disabledHelperLanes_ = 0;
  size_t idleBlockCount_ = 0;  // linear blocks executed since the reference last advanced
};

}  // namespace

void verifyExecMask(const Function& logical, const Function& linear, const Target& target) {
  ExecMaskVerifier(logical, linear, target).verifyFunction();
}

}  // namespace riptide::gcn
