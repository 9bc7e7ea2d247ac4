#include "gcn/liveness/liveness.h"

#include "llvm/ADT/STLExtras.h"

namespace riptide::gcn {

Liveness::Liveness(Function& function, Bank bank, RegisterSet allocatable)
    : function_(&function),
      bank_(bank),
      allocatable_(allocatable),
      liveIns_(function, bank),
      blocks_(function.cfg.size()),
      pressureDeltas_(function.insts.size()),
      rangeEnds_(function.vregs.size()) {
  for (BlockId block = function.cfg.size(); block-- > 0;) recomputeBlock(block);
}

void Liveness::setAllocatable(RegisterSet allocatable) {
  allocatable_ = allocatable;
  // Only the demand of calls and inline assembly depends on the allocatable set.
  for (BlockPressure& blockPressure : blocks_)
    blockPressure.isStale |= function_->hasCalls || !function_->source->inlineAsms.empty();
  recomputeStaleBlocks();
}

void Liveness::recomputeStaleBlocks() {
  for (BlockId block = blocks_.size(); block-- > 0;)
    if (blocks_[block].isStale) recomputeBlock(block);
}

unsigned Liveness::computeExtraDemand(const Inst& inst, unsigned killCount) const {
  const Function& function = *function_;
  if (isCallOrTailCall(inst)) {
    // A precoloured use evicts a live value even from a callee-saved register.
    RegisterSet occupied = getClobberedRegisters(function, inst, bank_);
    for (const Operand& use : function.getUses(inst))
      if (use.kind == bank_ && (use.flags & Operand::kPrecolored))
        occupied |= RegisterSet::makeTuple(use.getRegister(), use.dwordCount);
    return (allocatable_ & occupied).size() - killCount;
  }
  unsigned defCount = 0;
  // Freeing consecutive registers for a tuple def needs copies before the instruction, where its uses are still
  // live.
  bool defsInterfereWithUses = inst.pseudo == Pseudo::Asm;
  for (const Operand& def : function.getDefs(inst)) {
    if (def.kind != bank_) continue;
    ++defCount;
    defsInterfereWithUses |= def.dwordCount > 1 || (def.flags & (Operand::kEarlyClobber | Operand::kPrecolored));
  }
  unsigned reusedCount = 0;
  unsigned clobberedCount =
      inst.pseudo == Pseudo::Asm ? (allocatable_ & getClobberedRegisters(function, inst, bank_)).size() : 0;
  const std::span<const Operand> uses = function.getUses(inst);
  for (size_t i = 0; (inst.constraints & Operand::kConstraintMask) && i < uses.size(); ++i) {
    if (uses[i].kind == bank_ && (uses[i].flags & Operand::kPrecolored) && !uses[i].isKill())
      clobberedCount += uses[i].dwordCount;
    if (uses[i].kind != bank_ || !(uses[i].flags & (Operand::kTied | Operand::kTiedOrDisjoint))) continue;
    defsInterfereWithUses = true;
    if (std::ranges::all_of(uses.subspan(i, uses[i].dwordCount), &Operand::isKill))
      reusedCount += uses[i].dwordCount;
  }
  return clobberedCount + defCount - std::min(defCount, defsInterfereWithUses ? reusedCount : killCount);
}

void Liveness::recomputeBlock(BlockId block) {
  Function& function = *function_;
  const Bank bank = bank_;
  const auto affectsPressure = [&](InstId id) {
    return function[id].hasOperandKind(bank) || function[id].isConstrained();
  };
  if (llvm::none_of(function.blocks[block], affectsPressure)) {
    blocks_[block] = {liveIns_.getLiveInCount(block), liveIns_.getLiveInCount(block)};
    return;
  }
  const uint32_t start = position_ + 1;
  uint32_t position = start;
  const auto isLive = [&](VirtualRegister vreg) {
    const bool isLiveOut = liveIns_.isLive(liveOut_, vreg);
    return rangeEnds_[vreg] < start ? isLiveOut : rangeEnds_[vreg] != start;
  };
  unsigned liveCount = liveIns_.loadLiveOuts(block, liveOut_);
  unsigned pressure = liveCount;
  unsigned demand = liveCount;
  for (InstId id : llvm::reverse(function.blocks[block])) {
    if (!affectsPressure(id)) continue;
    const Inst& inst = function[id];
    const unsigned liveCountAfter = liveCount;
    unsigned liveCountWithDeadDefs = liveCount;  // just after the instruction
    for (Operand& def : function.getDefs(inst)) {
      if (def.kind != bank) continue;
      const bool isUsed = isLive(def.getVreg());
      rangeEnds_[def.getVreg()] = start;
      def.flags = (def.flags & ~Operand::kKill) | (isUsed ? 0 : Operand::kKill);
      liveCountWithDeadDefs += isUsed ? 0 : 1;
      liveCount -= isUsed ? 1 : 0;
    }
    unsigned killCount = 0;
    ++position;
    for (Operand& use : function.getUses(inst)) {
      if (use.kind != bank) continue;
      const bool isFirstKill = !isLive(use.getVreg());
      const uint32_t rangeEnd = isFirstKill ? position : rangeEnds_[use.getVreg()];
      rangeEnds_[use.getVreg()] = rangeEnd;
      use.flags = (use.flags & Operand::kConstraintMask) | (isFirstKill ? Operand::kFirstKill : 0) |
                  (rangeEnd == position ? Operand::kKill : 0);
      killCount += isFirstKill ? 1 : 0;
    }
    liveCount += killCount;
    pressureDeltas_[id] = int16_t(liveCountAfter - liveCount);
    pressure = std::max(pressure, liveCount);
    demand = std::max(
        demand, inst.isConstrained() ? liveCount + computeExtraDemand(inst, killCount) : liveCountWithDeadDefs);
  }
  position_ = position;
  blocks_[block] = {pressure, std::max(demand, pressure)};
}

}  // namespace riptide::gcn
