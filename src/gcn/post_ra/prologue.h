// Frame lowering: the prologue, the epilogue and the offsets of spill slots.
#pragma once

#include "gcn/post_ra/inst_emitter.h"

namespace riptide::gcn {

class FrameLowering {
 public:
  FrameLowering(const Function& function, const Frame& frame, const object::Module& module, InstEmitter& emitter);

  /// Returns the frame size per lane.
  uint32_t getFrameBytes() const { return frameBytes_; }

  void emitPrologue();
  void emitEpilogue(bool isChain);
  /// Saves (if `isBefore`) or restores the reserved WWM and SGPR-spill VGPRs that `call` clobbers.
  void emitCallSaveOrRestore(bool isBefore, const Inst& call);
  void emitSpillOrReload(bool isStore, const Operand& operand, unsigned slot);

 private:
  void loadFromPalTable(isa::Op load, InstEmitter::Source result, PhysicalRegister lowHalf);
  void buildScratchDescriptor();
  void initializeScratch();
  void saveOrRestoreRegisters(bool isSave);
  void saveOrRestoreWwmVgprs(bool isSave, RegisterSet regs, uint32_t offset);

  const Function& function_;
  const Frame& frame_;
  const object::Module& module_;
  const Target& target_;
  InstEmitter& emitter_;
  RegisterSet savedRegisters_[3];
  RegisterSet wwmVgprs_;  // the VGPRs whose inactive lanes are live too
  RegisterSet savedWwmVgprs_;
  uint32_t vectorSpillOffset_ = 0;
  uint32_t sgprSpillOffset_ = 0;
  uint32_t calleeSaveOffset_ = 0;
  uint32_t callerSaveOffset_ = 0;
  uint32_t frameBytes_ = 0;
};

}  // namespace riptide::gcn
