// Look-ahead for the register assigner: the end of each live range, each virtual register's copy-affinity target,
// and the positions of upcoming definitions and calls. A position is an instruction index in layout order.
#pragma once

#include "gcn/liveness/liveness.h"

namespace riptide::gcn {

class AllocationHints {
 public:
  static constexpr uint32_t kNever = ~uint32_t{0};

  AllocationHints(const Function& function, const Target& target, const Liveness& liveness);

  uint32_t getLiveRangeEnd(VirtualRegister vreg) const { return vregs_[vreg].end; }
  /// Returns the virtual register that `vreg` flows into through copies and tied operands that kill it.
  VirtualRegister getCopyTarget(VirtualRegister vreg) const { return vregs_[vreg].copyTarget; }
  /// Returns the index of the register that a precoloured use of `vreg` requires, or kNoReg.
  unsigned getPrecoloredReg(VirtualRegister vreg) const { return vregs_[vreg].precoloredReg; }

  /// Returns the position of the next definition, at or after `position`, of `vreg` or of a virtual register whose
  /// copy target is `vreg`. `position` must not decrease between calls.
  uint32_t findNextDefinition(VirtualRegister vreg, uint32_t position) {
    uint32_t& head = vregs_[vreg].firstDefinition;
    while (definitions_[head].position < position) head = definitions_[head].next;
    return definitions_[head].position;
  }
  bool isLiveAcrossCall(VirtualRegister vreg, uint32_t position) {
    while (callPositions_.back() <= position) callPositions_.pop_back();
    return callPositions_.back() < getLiveRangeEnd(vreg);
  }

  /// Returns whether the live range of `vreg` contains the definition of another lane mask that saves an
  /// instruction in VCC.
  bool overlapsVccHint(VirtualRegister vreg, uint32_t position) {
    while (vccHintPositions_.back() < position) vccHintPositions_.pop_back();
    return vccHintPositions_.back() != position && vccHintPositions_.back() < getLiveRangeEnd(vreg);
  }

 private:
  struct VregHints {
    uint32_t end = 0;
    VirtualRegister copyTarget;
    uint32_t firstDefinition = 0;
    uint16_t precoloredReg = kNoReg;
    uint8_t copyLoopDepth = 0;  // loop depth of the copy to `copyTarget`
  };
  struct Definition {
    uint32_t position;
    uint32_t next;
  };

  IdVector<VirtualRegister, VregHints> vregs_;
  llvm::SmallVector<Definition, 0> definitions_;
  llvm::SmallVector<uint32_t, 8> callPositions_{kNever};  // in descending order
  llvm::SmallVector<uint32_t, 8> vccHintPositions_{kNever};
};

}  // namespace riptide::gcn
