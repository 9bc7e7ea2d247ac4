// Emits instructions on physical registers: copies between any two banks, and stack frame accesses.
#pragma once

#include <initializer_list>

#include "gcn/code.h"
#include "gcn/frame/frame.h"

namespace riptide::gcn {

class InstEmitter {
 public:
  /// A register, or the constant `bits` if the operand code is isa::code::kLiteral.
  struct Source {
    isa::Operand operand;
    uint32_t bits = 0;
  };
  struct Move {
    PhysicalRegister to;
    PhysicalRegister from;
  };

  InstEmitter(Code& code, const Target& target, const Frame& frame) : code_(code), target_(target), frame_(frame) {}

  static Source makeRegister(PhysicalRegister first, unsigned dwordCount = 1) {
    return {isa::makeRegisterOperand(first, dwordCount)};
  }
  Source makeConstant(uint32_t bits, unsigned dwordCount = 1) const;
  Source makeExecOperand() const { return makeRegister(reg::kExec, target_.getLaneMaskDwordCount()); }
  Source acquireScratchSgprs(unsigned dwordCount = 1) {
    hasUsedScratchSgprs_ = true;
    scratchSgprValue_.reset();
    return makeRegister(frame_.scratchSgprPair, dwordCount);
  }
  Source materializeInScratchSgpr(uint32_t bits);
  void invalidateScratchSgpr() { scratchSgprValue_.reset(); }
  bool hasUsedScratchSgprs() const { return hasUsedScratchSgprs_; }

  isa::Inst& emitInst(isa::Op op, Source result, std::initializer_list<Source> sources, int32_t immediate = 0);
  void emitLabel(uint32_t number) {
    code_.insts.push_back({.fields = {int32_t(number)}});
    scratchSgprValue_.reset();
  }
  void emitBranch(isa::Op op, uint32_t label);

  void emitMove(PhysicalRegister to, Source from);
  /// Sequentialises a parallel copy. All registers in `moves` must be in one bank.
  void emitParallelCopy(std::span<const Move> moves);

  /// Stores or loads the VGPR or AGPR `reg` at frame byte `offset`, in the active lanes.
  void emitFrameAccess(bool isStore, PhysicalRegister reg, uint32_t offset);
  /// Writes the SGPR `reg` to lane `index` of the SGPR-spill VGPRs, or reads it back.
  void emitLaneAccess(bool isStore, PhysicalRegister reg, unsigned index);
  /// Stores or loads the SGPR `reg` at frame byte `offset` of lane 0. Preserves SCC and exec, whatever their
  /// values.
  void emitSgprFrameAccess(bool isStore, PhysicalRegister reg, uint32_t offset);

  /// Returns the stack pointer increment per byte of per-lane stack.
  unsigned getStackScale() const { return target_.hasFeature(Feature::FlatScratch) ? 1 : target_.waveSize; }

 private:
  bool widenLastMove(isa::Op narrowOp, isa::Op wideOp, PhysicalRegister to, Source from);
  bool widenLastAccess(bool isStore, PhysicalRegister reg, Source base, uint32_t offset);
  void emitSwap(PhysicalRegister a, PhysicalRegister b);
  PhysicalRegister getAgprCopyVgpr(unsigned index = 0) const { return frame_.agprCopyVgprs[index]; }

  Code& code_;
  const Target& target_;
  const Frame& frame_;
  bool hasUsedScratchSgprs_ = false;
  std::optional<uint32_t> scratchSgprValue_;  // the constant that the first scratch SGPR still holds
  size_t lastAccessEnd_ = SIZE_MAX;           // the instruction count just after the last frame access
};

}  // namespace riptide::gcn
