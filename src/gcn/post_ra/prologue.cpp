// There is no frame pointer. A function addresses its frame from the incoming stack pointer, and advances that
// pointer past the frame only for the duration of each call.
#include "gcn/post_ra/prologue.h"

#include "gcn/liveness/liveness.h"
#include "ir/call_abi.h"
#include "support/bits.h"

namespace riptide::gcn {
namespace {

using enum isa::Op;

constexpr unsigned kStackAlignmentBytes = 16;
constexpr auto makeRegister = [](PhysicalRegister first, unsigned dwordCount = 1) {
  return InstEmitter::makeRegister(first, dwordCount);
};

/// Returns dword 3 of the scratch descriptor: the data format and the per-lane swizzle.
uint32_t getScratchDescriptorWord3(const Target& target) {
  constexpr uint32_t kAddTidEnable = 1 << 23, kElementSize4Bytes = 1 << 19, kIndexStrideShift = 21;
  constexpr uint32_t kGfx6FormatBits = 0xf000;
  constexpr uint32_t kGfx10FormatBits = 0x31016000;  // FORMAT, RESOURCE_LEVEL and OOB_SELECT
  const uint32_t swizzleBits = kAddTidEnable | (target.waveSize == 64 ? 3 : 2) << kIndexStrideShift;
  if (target.isAtLeast(Generation::Gfx10)) return swizzleBits | kGfx10FormatBits;
  if (target.isAtLeast(Generation::Gfx9)) return swizzleBits;
  return swizzleBits | kElementSize4Bytes | (target.isAtLeast(Generation::Gfx8) ? 0 : kGfx6FormatBits);
}

}  // namespace

FrameLowering::FrameLowering(const Function& function, const Frame& frame, const object::Module& module,
                             InstEmitter& emitter)
    : function_(function), frame_(frame), module_(module), target_(module.target), emitter_(emitter) {
  const ir::Attributes& attributes = function.source->attributes;
  for (const Bank bank : {Bank::Sgpr, Bank::Vgpr, Bank::Agpr})
    savedRegisters_[unsigned(bank)] =
        getPrologueSavedRegisters(function, bank, frame.writtenRegisters[unsigned(bank)]);
  // A chain function that makes no chain call has no registers to preserve, and may have no stack.
  const bool makesChainCall = attributes.shader && attributes.shader->isChain &&
                              std::ranges::any_of(function.source->calls, std::mem_fn(&ir::CallSite::isChain));
  if (makesChainCall && attributes.shader->preservesVgprs)
    savedRegisters_[unsigned(Bank::Vgpr)] =
        frame.writtenRegisters[unsigned(Bank::Vgpr)] - RegisterSet::makeRange(0, abi::kChainArgumentVgprStart);
  // An amdgpu_gfx return value or a chain call argument may occupy VGPRs that are otherwise callee-saved.
  for (const ir::CallSite& site : function.source->calls)
    for (const PhysicalRegister reg : site.operands)
      if (!site.isCall && reg.isVgpr()) savedRegisters_[unsigned(Bank::Vgpr)].erase(reg.getIndex());
  wwmVgprs_ = frame.wwmVgprs;
  for (const PhysicalRegister vgpr : frame.sgprSpillVgprs) wwmVgprs_.insert(vgpr.getIndex());
  if (!attributes.isEntryPoint() || makesChainCall) savedWwmVgprs_ = wwmVgprs_;
  savedRegisters_[unsigned(Bank::Vgpr)] = savedRegisters_[unsigned(Bank::Vgpr)] - savedWwmVgprs_;
  vectorSpillOffset_ = roundUp(frame.objectBytes, 4);
  sgprSpillOffset_ = vectorSpillOffset_ + 4 * (frame.spillSlotCounts[unsigned(Bank::Agpr)] +
                                               frame.spillSlotCounts[unsigned(Bank::Vgpr)] - frame.agprSlotCount);
  calleeSaveOffset_ = sgprSpillOffset_ + 4 * (frame.spillSlotCounts[unsigned(Bank::Sgpr)] - frame.laneSlotCount);
  frameBytes_ = calleeSaveOffset_ + 4 * (savedRegisters_[unsigned(Bank::Vgpr)].size() +
                                         savedRegisters_[unsigned(Bank::Agpr)].size() + savedWwmVgprs_.size());
  callerSaveOffset_ = frameBytes_;
  if (function.hasCalls) frameBytes_ += 4 * (wwmVgprs_ - getCallPreservedRegisters(function, Bank::Vgpr)).size();
  if (function.hasCalls || (function.preloadedValueMask >> unsigned(ir::PreloadedValue::OutgoingArguments) & 1))
    frameBytes_ = roundUp(frameBytes_, kStackAlignmentBytes);
}

void FrameLowering::emitSpillOrReload(bool isStore, const Operand& operand, unsigned slot) {
  if (operand.kind == Bank::Sgpr)
    return slot < frame_.laneSlotCount
               ? emitter_.emitLaneAccess(isStore, operand.getRegister(), slot)
               : emitter_.emitSgprFrameAccess(isStore, operand.getRegister(),
                                              sgprSpillOffset_ + 4 * (slot - frame_.laneSlotCount));
  if (operand.kind == Bank::Vgpr && slot < frame_.agprSlotCount) {
    const PhysicalRegister agpr = frame_.firstSpillAgpr + slot;
    return isStore ? emitter_.emitMove(agpr, makeRegister(operand.getRegister()))
                   : emitter_.emitMove(operand.getRegister(), makeRegister(agpr));
  }
  if (operand.kind == Bank::Vgpr) slot += frame_.spillSlotCounts[unsigned(Bank::Agpr)] - frame_.agprSlotCount;
  emitter_.emitFrameAccess(isStore, operand.getRegister(), vectorSpillOffset_ + 4 * slot);
}

void FrameLowering::loadFromPalTable(isa::Op load, InstEmitter::Source result, PhysicalRegister lowHalf) {
  constexpr int32_t kComputeEntry = 16;
  const ir::Attributes& attributes = function_.source->attributes;
  const PhysicalRegister pair = result.operand.getRegister();
  if (attributes.palTableHigh == ~0U)
    emitter_.emitInst(s_getpc_b64, makeRegister(pair, 2), {});
  else
    emitter_.emitMove(pair + 1, emitter_.makeConstant(attributes.palTableHigh));
  emitter_.emitMove(pair, makeRegister(lowHalf));
  emitter_.emitInst(load, result, {makeRegister(pair, 2)},
                    attributes.shader && attributes.shader->isCompute ? kComputeEntry : 0);
}

/// Builds the scratch descriptor in s[0:3] outside HSA. PAL stores it in a table, Mesa passes a shader the base
/// address or a pointer to it, and otherwise the loader relocates the base address.
void FrameLowering::buildScratchDescriptor() {
  const auto& shader = function_.source->attributes.shader;
  const PhysicalRegister relocatedBase = *frame_.scratchInputs.relocatedSgprBase;
  for (unsigned i = 0; i < 4; ++i) emitter_.emitMove(relocatedBase + i, makeRegister(abi::kScratchDescriptor + i));
  if (shader && shader->isChain) {
    for (unsigned i = 0; i < 4; ++i)
      emitter_.emitMove(abi::kScratchDescriptor + i, makeRegister(abi::kChainScratchDescriptor + i));
    return;
  }
  if (frame_.scratchInputs.palTable) {
    constexpr unsigned kWave64StrideBit = 21;
    loadFromPalTable(s_load_b128, makeRegister(abi::kScratchDescriptor, 4), *frame_.scratchInputs.palTable);
    if (target_.waveSize == 32)
      emitter_.emitInst(s_bitset0_b32, makeRegister(abi::kScratchDescriptor + 3),
                        {emitter_.makeConstant(kWave64StrideBit)});
    return;
  }
  if (shader && target_.os == Os::Mesa) {
    if (!shader->isCompute)
      emitter_.emitInst(s_load_b64, makeRegister(abi::kScratchDescriptor, 2), {makeRegister(relocatedBase, 2)});
  } else {
    for (unsigned i = 0; i < 2; ++i) {
      isa::Inst& word = emitter_.emitInst(s_mov_b32, makeRegister(abi::kScratchDescriptor + i),
                                          {InstEmitter::Source{{isa::code::kLiteral, 1}}});
      word.fixup = isa::Fixup::Abs32Lo;
      word.symbol = module_.scratchDescriptorWords[i];
    }
  }
  emitter_.emitMove(abi::kScratchDescriptor + 2, emitter_.makeConstant(~0U));
  emitter_.emitMove(abi::kScratchDescriptor + 3, emitter_.makeConstant(getScratchDescriptorWord3(target_)));
}

void FrameLowering::initializeScratch() {
  const ScratchInputs& inputs = frame_.scratchInputs;
  if (inputs.relocatedSgprBase) {
    buildScratchDescriptor();
  } else if (inputs.palTable) {
    loadFromPalTable(s_load_b64, makeRegister(*inputs.flatInit, 2), *inputs.palTable);
    emitter_.emitInst(s_and_b32, makeRegister(*inputs.flatInit + 1),
                      {makeRegister(*inputs.flatInit + 1), emitter_.makeConstant(0xffff)});
  }
  const auto addWaveOffset = [&](PhysicalRegister to, PhysicalRegister pair) {
    emitter_.emitInst(s_add_u32, makeRegister(to), {makeRegister(pair), makeRegister(*inputs.waveOffset)});
    emitter_.emitInst(s_addc_u32, makeRegister(to + 1), {makeRegister(pair + 1), emitter_.makeConstant(0)});
  };
  if (inputs.flatInit && target_.isAtLeast(Generation::Gfx10)) {
    constexpr int32_t kWholeFlatScratchLow = 20 | 31 << 11;
    addWaveOffset(*inputs.flatInit, *inputs.flatInit);
    for (int i = 0; i < 2; ++i)
      emitter_.emitInst(s_setreg_b32, {}, {makeRegister(*inputs.flatInit + i)}, kWholeFlatScratchLow + i);
  } else if (inputs.flatInit && target_.isAtLeast(Generation::Gfx9)) {
    addWaveOffset(reg::kFlatScratch, *inputs.flatInit);
  } else if (inputs.flatInit) {  // the per-lane size, and the offset in units of 256 bytes
    emitter_.emitMove(reg::kFlatScratch, makeRegister(*inputs.flatInit + 1));
    emitter_.emitInst(s_add_u32, makeRegister(*inputs.flatInit),
                      {makeRegister(*inputs.flatInit), makeRegister(*inputs.waveOffset)});
    emitter_.emitInst(s_lshr_b32, makeRegister(reg::kFlatScratch + 1),
                      {makeRegister(*inputs.flatInit), emitter_.makeConstant(8)});
  }
  if (inputs.waveOffset && !target_.hasFeature(Feature::FlatScratch))
    addWaveOffset(abi::kScratchDescriptor, abi::kScratchDescriptor);
  if (function_.hasCalls)
    emitter_.emitMove(abi::kStackPointer, emitter_.makeConstant(frameBytes_ * emitter_.getStackScale()));
}

/// Saves or restores `regs` with all lanes enabled. The caller's inactive lanes must be preserved in every VGPR,
/// and v_writelane ignores exec.
void FrameLowering::saveOrRestoreWwmVgprs(bool isSave, RegisterSet regs, uint32_t offset) {
  if (regs.empty()) return;
  // VCC is dead at function entry and exit, and around calls.
  const InstEmitter::Source saved = makeRegister(reg::kVcc, target_.getLaneMaskDwordCount());
  emitter_.emitInst(getLaneMaskOpcode(s_or_saveexec_b32, target_), saved,
                    {emitter_.makeConstant(~0U, target_.getLaneMaskDwordCount())});
  for (; !regs.empty(); offset += 4)
    emitter_.emitFrameAccess(isSave, PhysicalRegister::makeVgpr(regs.popFirst()), offset);
  emitter_.emitInst(getLaneMaskOpcode(s_mov_b32, target_), emitter_.makeExecOperand(), {saved});
}

void FrameLowering::saveOrRestoreRegisters(bool isSave) {
  uint32_t offset = calleeSaveOffset_;
  for (const Bank bank : {Bank::Vgpr, Bank::Agpr})
    for (RegisterSet regs = savedRegisters_[unsigned(bank)]; !regs.empty(); offset += 4)
      emitter_.emitFrameAccess(isSave, getPhysicalRegister(bank, regs.popFirst()), offset);
  if (isSave) saveOrRestoreWwmVgprs(true, savedWwmVgprs_, offset);
  unsigned lane = frame_.laneSlotCount;
  for (RegisterSet regs = savedRegisters_[unsigned(Bank::Sgpr)]; !regs.empty();)
    emitter_.emitLaneAccess(isSave, PhysicalRegister::makeSgpr(regs.popFirst()), lane++);
  if (!isSave) saveOrRestoreWwmVgprs(false, savedWwmVgprs_, offset);
}

void FrameLowering::emitCallSaveOrRestore(bool isBefore, const Inst& call) {
  saveOrRestoreWwmVgprs(isBefore, wwmVgprs_ & getClobberedRegisters(function_, call, Bank::Vgpr),
                        callerSaveOffset_);
}

void FrameLowering::emitPrologue() {
  if (function_.source->attributes.isEntryPoint()) initializeScratch();
  saveOrRestoreRegisters(true);
}

void FrameLowering::emitEpilogue(bool isChain) {
  saveOrRestoreRegisters(false);
  const std::optional<PhysicalRegister> relocatedBase = frame_.scratchInputs.relocatedSgprBase;
  if (!relocatedBase) return;
  for (unsigned i = 0; isChain && i < 4; ++i)
    emitter_.emitMove(abi::kChainScratchDescriptor + i, makeRegister(abi::kScratchDescriptor + i));
  for (unsigned i = 0; i < 4; ++i) emitter_.emitMove(abi::kScratchDescriptor + i, makeRegister(*relocatedBase + i));
}

}  // namespace riptide::gcn
