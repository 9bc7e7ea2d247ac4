#include "gcn/regalloc/allocation_hints.h"

#include "llvm/ADT/STLExtras.h"

namespace riptide::gcn {

AllocationHints::AllocationHints(const Function& function, const Target& target, const Liveness& liveness)
    : vregs_(function.vregs.size()) {
  const Bank bank = liveness.getBank();
  const bool literalsNeedVcc = bank == Bank::Sgpr && !target.hasFeature(Feature::Vop3Literal);
  uint32_t position = 0;
  for (const auto& insts : function.blocks) position += uint32_t(insts.size());

  definitions_.reserve(function.tupleMembers.size() + 16);
  definitions_.push_back({kNever, 0});
  const auto extendLiveRange = [&](VirtualRegister vreg, uint32_t end) {
    vregs_[vreg].end = std::max(vregs_[vreg].end, end);
  };
  const auto recordDefinition = [&](VirtualRegister vreg) {
    definitions_.push_back({position, vregs_[vreg].firstDefinition});
    vregs_[vreg].firstDefinition = uint32_t(definitions_.size() - 1);
  };
  for (BlockId block = function.cfg.size(); block-- > 0;) {
    if (function.cfgInfo.isLatch(block))
      liveness.getLiveIns().forEachLiveIn(function.cfgInfo.getLoop(block),
                                          [&](VirtualRegister vreg) { extendLiveRange(vreg, position + 1); });
    const auto depth = uint8_t(std::min(function.cfgInfo.getLoopDepth(block), 255U));
    const auto recordCopyAffinity = [&](const Operand& to, const Operand& from) {
      VregHints& info = vregs_[from.getVreg()];
      if (from.kind != to.kind || !from.isKill() || from.value == to.value ||
          (info.copyTarget && info.copyLoopDepth > depth))
        return;
      const bool isTransitive = !function.vregs[to.getVreg()].hasMultipleDefs && getCopyTarget(to.getVreg());
      const VirtualRegister outerTarget = info.copyLoopDepth < depth ? info.copyTarget : VirtualRegister{};
      info.copyTarget = isTransitive ? getCopyTarget(to.getVreg()) : to.getVreg();
      info.copyLoopDepth = depth;
      // If a value is copied both inside a loop and after it, hint the same register for both destinations.
      if (outerTarget && outerTarget != info.copyTarget && !getCopyTarget(info.copyTarget))
        vregs_[info.copyTarget].copyTarget = outerTarget;
    };
    const auto recordOperandHints = [&](const Inst& inst) {
      const std::span<const Operand> operands = function.getOperands(inst);
      for (size_t i = inst.defCount; i < operands.size(); ++i) {
        const Operand& use = operands[i];
        if (use.kind != bank) continue;
        if (use.flags & Operand::kPrecolored) {
          for (unsigned k = 0; use.isKill() && k < use.dwordCount; ++k)
            vregs_[operands[i + k].getVreg()].precoloredReg = uint16_t(use.getRegisterIndex() + k);
        } else if (use.flags & (Operand::kTied | Operand::kTiedOrDisjoint)) {
          for (unsigned k = 0; k < use.dwordCount; ++k)
            recordCopyAffinity(operands[use.tiedDefIndex + k], operands[i + k]);
        } else if (inst.pseudo == Pseudo::Copy) {
          recordCopyAffinity(operands[0], use);
        }
      }
    };
    for (InstId id : llvm::reverse(function.blocks[block])) {
      const Inst& inst = function[id];
      if (inst.pseudo == Pseudo::Call) callPositions_.push_back(position);
      if (inst.hasOperandKind(bank)) {
        if (literalsNeedVcc && inst.hasOperandKind(OperandKind::Constant) && inst.form == isa::Form::E64 &&
            function.getUses(inst)[0].code == isa::code::kLiteral && function.getDefs(inst).back().kind == bank)
          vccHintPositions_.push_back(position);
        for (const Operand& use : function.getUses(inst)) extendLiveRange(use.getVregInBank(bank), position);
        for (const Operand& def : function.getDefs(inst)) {
          if (def.kind != bank) continue;
          const VirtualRegister vreg = def.getVreg();
          extendLiveRange(vreg, position);
          if (function.vregs[vreg].tuple || function.vregs[vreg].hasMultipleDefs) recordDefinition(vreg);
          if (getCopyTarget(vreg)) recordDefinition(getCopyTarget(vreg));
        }
        if ((inst.constraints & Operand::kConstraintMask) || inst.pseudo == Pseudo::Copy) recordOperandHints(inst);
      }
      --position;
    }
  }
}

}  // namespace riptide::gcn
