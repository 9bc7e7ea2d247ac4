// The state of one bank's physical registers at the assigner's current position, and the register selection
// heuristics.
//
// The *hint* of a virtual register is its preferred register: its position in its tuple, the register of its phi at
// the loop header, or the register that a call requires. A hinted register that is currently free is *softly
// reserved*: another value may use it only if that value's live range ends before the owner's next definition.
#pragma once

#include "gcn/regalloc/allocation_hints.h"

namespace riptide::gcn {

/// Under high pressure, tuples of at least this many dwords are aligned to this many registers. A lower value
/// aligns more tuples, which costs copies at loop entry and avoids them inside the loop.
inline constexpr unsigned kLargeTupleDwordCount = 8;

class RegisterFile {
 public:
  RegisterFile(const Function& function, const Target& target, const Liveness& liveness, unsigned softLimit);

  void advancePosition() { ++position_; }
  void clear() { free_ = allocatable_; }

  /// Returns the register of `vreg`, or its last register if it is dead.
  unsigned getRegister(VirtualRegister vreg) const { return assignments_[vreg].reg; }
  VirtualRegister getOccupant(unsigned reg) const {
    return free_.contains(reg) ? VirtualRegister{} : occupants_[reg];
  }
  const RegisterSet& getFreeRegisters() const { return free_; }
  RegisterSet getAllocatable() const { return allocatable_; }
  RegisterSet getRegistersBelowSoftLimit() const { return belowSoftLimit_; }
  bool limitsFragmentation() const { return limitsFragmentation_; }
  RegisterSet getWrittenRegisters() const { return written_; }
  unsigned getAlignment(unsigned dwordCount) const { return getTupleAlignment(bank_, dwordCount, target_); }

  void assignRegister(VirtualRegister vreg, unsigned reg) {
    assignments_[vreg].reg = uint16_t(reg);
    occupants_[reg] = vreg;
    free_.erase(reg);
    written_.insert(reg);
  }
  void freeRegister(VirtualRegister vreg);
  /// Frees the register of `vreg`, which is dead on a CFG edge, without changing hints or reservations.
  void freeRegisterOnEdge(VirtualRegister vreg) { free_.insert(getRegister(vreg)); }
  void setHint(VirtualRegister vreg, unsigned reg);
  /// Clears the hints of the tuple of `vreg` if no member is live and a hinted register is occupied, so that a
  /// reload chooses a new base.
  void clearHintIfOccupied(VirtualRegister vreg);
  /// Makes the first register that a multiply defined `vreg` receives the hint for its other definitions.
  void recordDefinition(VirtualRegister vreg) {
    if (function_.vregs[vreg].hasMultipleDefs && assignments_[vreg].hint == kNoReg)
      setHint(vreg, getRegister(vreg));
  }

  /// Returns the first of `dwordCount` consecutive registers in `allowed` for the tuple that starts with `vreg`, or
  /// kNoReg. `freeHint` is a register that can be used at no cost.
  unsigned chooseRegister(VirtualRegister vreg, unsigned dwordCount, const RegisterSet& allowed,
                          unsigned freeHint = kNoReg);
  /// Returns the base register outside `excluded` with the lowest eviction cost for `tuple`, or kNoReg.
  unsigned findCheapestEviction(std::span<const Operand> tuple, RegisterSet excluded, bool isLive) const;

 private:
  struct Assignment {
    uint16_t reg = kNoReg;
    uint16_t hint = kNoReg;
  };

  unsigned getPreferredAlignment(unsigned dwordCount) const {
    return limitsFragmentation_ ? std::min(std::bit_floor(dwordCount), kLargeTupleDwordCount)
                                : getAlignment(dwordCount);
  }
  unsigned getExistingHint(VirtualRegister vreg) const;
  unsigned findHint(VirtualRegister vreg, unsigned freeHint);
  bool isCopyRelated(VirtualRegister a, VirtualRegister b) const;
  bool canUseReservedRegister(VirtualRegister vreg, unsigned reg);
  bool canAssignTupleAt(TupleId tuple, unsigned first);
  void chooseTupleBase(TupleId tuple, unsigned freeHint);
  bool prefersVcc(VirtualRegister vreg);
  bool isLiveAcrossCall(VirtualRegister vreg) {
    return function_.hasCalls && !calleeSaved_.empty() && hints_.isLiveAcrossCall(vreg, position_);
  }
  RegisterSet getPreferredRegisters(VirtualRegister vreg);

  const Function& function_;
  const Target& target_;
  const Bank bank_;
  const RegisterSet allocatable_;
  AllocationHints hints_;
  /// True if VGPR pressure is near the limit and there is a large tuple. Tuples are then aligned to up to
  /// kLargeTupleDwordCount registers, and single dwords prefer groups of that size that are already partly
  /// occupied.
  bool limitsFragmentation_ = false;
  RegisterSet belowSoftLimit_;
  RegisterSet expectedUsed_;  // the lowest registers, as many as the maximum pressure needs anyway
  RegisterSet calleeSaved_;
  RegisterSet needsSave_;    // registers that this function must save and restore if it writes them
  RegisterSet needsNoSave_;  // the other registers below the soft limit
  uint32_t position_ = 0;

  IdVector<VirtualRegister, Assignment> assignments_;
  static constexpr uint16_t kNoBaseFound = kNoReg - 1;
  IdVector<TupleId, uint16_t> tupleBases_;  // kNoReg until chooseTupleBase has run
  std::array<VirtualRegister, kRegistersPerBank> occupants_{};
  std::array<VirtualRegister, kRegistersPerBank> reservationOwners_{};
  RegisterSet free_;
  RegisterSet softReserved_;
  RegisterSet written_;
};

}  // namespace riptide::gcn
