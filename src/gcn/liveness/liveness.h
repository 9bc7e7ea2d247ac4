// Kill flags and register pressure for the virtual registers of one bank.
#pragma once

#include "gcn/frame/saved_registers.h"
#include "gcn/liveness/live_ins.h"
#include "gcn/mir/register_set.h"

namespace riptide::gcn {

/// A call's arguments may stay live, and so may a tail call's: a guarded tail call is followed by its fallback.
inline bool isCallOrTailCall(const Inst& inst) {
  return inst.pseudo == Pseudo::Call ||
         (inst.pseudo == Pseudo::Return && ir::ReturnKind(inst.aux) == ir::ReturnKind::TailCall);
}

class Liveness {
 public:
  /// Computes liveness and sets Operand::kKill on the operands of `function`.
  Liveness(Function& function, Bank bank, RegisterSet allocatable);

  /// Recomputes the kill flags and the pressure of `block` after its instructions have been reordered.
  void recomputeBlock(BlockId block);

  /// Marks `block` for the next call of recomputeStaleBlocks.
  void invalidateBlock(BlockId block) { blocks_[block].isStale = true; }
  void recomputeStaleBlocks();
  void setAllocatable(RegisterSet allocatable);

  Bank getBank() const { return bank_; }
  RegisterSet getAllocatable() const { return allocatable_; }
  const LiveIns& getLiveIns() const { return liveIns_; }

  /// Returns the number of live virtual registers after instruction `id` minus the number before it.
  int getPressureDelta(InstId id) const { return pressureDeltas_[id]; }
  /// Returns the maximum number of simultaneously live virtual registers.
  unsigned getMaxPressure(BlockId block) const { return blocks_[block].pressure; }
  unsigned getMaxPressure() const { return std::ranges::max(blocks_, {}, &BlockPressure::pressure).pressure; }
  /// Returns the maximum number of registers that an instruction needs, including clobbers and defs that cannot
  /// reuse a use's register.
  unsigned getMaxDemand(BlockId block) const { return blocks_[block].demand; }
  unsigned getMaxDemand() const { return std::ranges::max(blocks_, {}, &BlockPressure::demand).demand; }
  /// Returns the registers that `inst` needs in addition to those live before it, of which it kills `killCount`.
  unsigned computeExtraDemand(const Inst& inst, unsigned killCount) const;

 private:
  struct BlockPressure {
    uint32_t pressure = 0;
    uint32_t demand = 0;
    bool isStale = false;
  };

  Function* function_;
  Bank bank_;
  RegisterSet allocatable_;
  LiveIns liveIns_;
  llvm::SmallVector<BlockPressure, 0> blocks_;
  IdVector<InstId, int16_t> pressureDeltas_;

  LiveIns::DenseSet liveOut_;
  /// The position of the backward scan at which each live range ends. The scan's start position for the current
  /// block means dead, and an earlier position means that `liveOut_` applies.
  IdVector<VirtualRegister, uint32_t> rangeEnds_;
  uint32_t position_ = 0;
};

}  // namespace riptide::gcn
