// A symbolic checker for register assignment and spilling, after regalloc2's checker.
//
// The state maps each register and spill slot to the virtual register whose latest value it holds. A definition
// invalidates all older copies of its virtual register; parallel copies, spills and reloads only transfer values.
// The meet at a join is the intersection, and the analysis iterates to a fixed point.
#include "gcn/liveness/liveness.h"
#include "gcn/text/text.h"
#include "gcn/verify/verify.h"
#include "support/verifier_error.h"

namespace riptide::gcn {
namespace {

class AllocationChecker {
 public:
  AllocationChecker(const Function& function, Bank bank, const Target& target)
      : function_(function), bank_(bank), target_(target), entryStates_(function_.cfg.size()) {
    for (const Inst& inst : function_.insts)
      if (inst.pseudo == Pseudo::Reload && inst.hasOperandKind(bank))
        locationCount_ = std::max(locationCount_, kRegistersPerBank + inst.aux + 1);
  }

  void checkFunction() {
    entryStates_[0].resize(locationCount_);
    for (bool changed = true; changed;) {
      changed = false;
      for (block_ = 0; block_ < function_.cfg.size(); ++block_) {
        state_ = entryStates_[block_];
        for (InstId id : function_.blocks[block_]) executeInst(function_[id]);
        for (BlockId succ : function_.cfg[block_].succs) changed |= meetInto(entryStates_[succ]) && succ <= block_;
      }
    }
  }

 private:
  using State = std::vector<VirtualRegister>;

  bool meetInto(State& entry) const {
    if (entry.empty()) entry = state_;
    bool changed = false;
    for (unsigned i = 0; i < locationCount_; ++i) {
      if (!entry[i] || entry[i] == state_[i]) continue;
      entry[i] = {};
      changed = true;
    }
    return changed;
  }

  template <typename... Parts>
  [[noreturn]] void reportError(const Operand& operand, const Parts&... parts) const {
    throwVerifierError(formatVreg(operand), " of `", formatInst(function_, *inst_), "` in b", block_, ' ',
                       parts...);
  }

  void checkOperand(bool condition, const Operand& operand, const char* message) const {
    if (!condition) reportError(operand, message);
  }

  void checkContents(VirtualRegister contents, const Operand& operand, const char* locationKind,
                     unsigned index) const {
    if (contents == operand.getVreg()) return;
    reportError(
        operand, "is read from ", locationKind, ' ', index, ", which holds ",
        contents ? formatVreg({.value = contents.index, .kind = bank_}) : "no value that is current on every path");
  }

  VirtualRegister& getRegisterContents(const Operand& operand) { return state_[operand.getRegisterIndex()]; }

  void checkConstraints(const Inst& inst) const {
    const std::span<const Operand> operands = function_.getOperands(inst);
    for (size_t i = 0; i < operands.size(); ++i) {
      const Operand& first = operands[i];
      if (first.kind != bank_ || first.dwordCount == 0) continue;
      checkOperand(first.getRegisterIndex() % getTupleAlignment(bank_, first.dwordCount, target_) == 0, first,
                   "is misaligned");
      for (unsigned k = 1; k < first.dwordCount; ++k)
        checkOperand(operands[i + k].code == first.getRegister() + k, first,
                     "is in a tuple that is not consecutive");
      const auto overlapsFirst = [&](const Operand& other) {
        return other.kind == bank_ && other.code.isInRange(first.getRegister(), first.dwordCount);
      };
      if (first.flags & Operand::kTied)
        checkOperand(std::ranges::any_of(function_.getDefs(inst),
                                         [&](const Operand& def) { return def.code == first.code; }),
                     first, "is not in the register of its tied def");
      if (i >= inst.defCount || !(first.flags & Operand::kEarlyClobber)) continue;
      for (size_t k = inst.defCount; k < operands.size(); ++k) {
        if ((operands[k].flags & (Operand::kTied | Operand::kTiedOrDisjoint)) && operands[k].code == first.code)
          k += operands[k].dwordCount - 1;
        else
          checkOperand(!overlapsFirst(operands[k]), first, "is an early-clobber def that overlaps a use");
      }
    }
  }

  void executeInst(const Inst& inst) {
    inst_ = &inst;
    for (const Operand& use : function_.getUses(inst))
      if (use.kind == bank_) checkContents(getRegisterContents(use), use, "register", use.getRegisterIndex());
    for (RegisterSet clobbers = getClobberedRegisters(function_, inst, bank_); !clobbers.empty();)
      state_[clobbers.popFirst()] = {};
    if (!inst.hasOperandKind(bank_)) return;
    checkConstraints(inst);
    const Operand& first = function_.getOperands(inst)[0];
    if (inst.pseudo == Pseudo::Spill) state_[kRegistersPerBank + inst.aux] = first.getVreg();
    if (inst.pseudo == Pseudo::Reload)
      checkContents(state_[kRegistersPerBank + inst.aux], first, "spill slot", inst.aux);
    const bool transfersValue = inst.pseudo == Pseudo::Reload || inst.pseudo == Pseudo::ParallelCopy;
    for (const Operand& def : function_.getDefs(inst)) {
      if (def.kind != bank_) continue;
      // A single-definition register can be stale only from an earlier loop iteration, and the meet removes those
      // copies.
      if (!transfersValue && function_.vregs[def.getVreg()].hasMultipleDefs)
        std::ranges::replace(state_, def.getVreg(), VirtualRegister{});
      getRegisterContents(def) = def.getVreg();
    }
  }

  const Function& function_;
  const Bank bank_;
  const Target& target_;
  unsigned locationCount_ = kRegistersPerBank;
  std::vector<State> entryStates_;
  State state_;
  BlockId block_ = 0;
  const Inst* inst_ = nullptr;
};

}  // namespace

void verifyAllocation(const Function& function, Bank bank, const Target& target) {
  if (std::ranges::any_of(function.vregs, [&](const VirtualRegisterInfo& info) { return info.bank == bank; }))
    AllocationChecker(function, bank, target).checkFunction();
}

}  // namespace riptide::gcn
