// The registers of llc's calling convention for callable functions.
#pragma once

#include "ir/inst.h"

namespace riptide::abi {

/// The first of the four SGPRs of the scratch descriptor, if the stack is accessed with buffer instructions.
inline constexpr PhysicalRegister kScratchDescriptor = PhysicalRegister::makeSgpr(0);
inline constexpr uint16_t kArgumentSgprStart = 16;
inline constexpr uint16_t kArgumentSgprEnd = 30;
inline constexpr PhysicalRegister kReturnAddress = PhysicalRegister::makeSgpr(30);
inline constexpr PhysicalRegister kStackPointer = PhysicalRegister::makeSgpr(32);
/// Holds, across a call, the amount that the caller's dynamic allocas add to the stack pointer. Callee-saved.
inline constexpr PhysicalRegister kDynamicStackSize = PhysicalRegister::makeSgpr(33);
inline constexpr PhysicalRegister kWorkitemIdsVgpr = PhysicalRegister::makeVgpr(31);

/// The alignment of every frame, in bytes.
inline constexpr uint32_t kStackAlign = 16;

/// Returns the bits that may be set in the address of a stack object with alignment `align`. A private address is a
/// per-lane offset, which the limit on the scratch size keeps within 24 bits.
constexpr uint64_t getStackAddressMask(uint32_t align) { return (1U << 24) - std::min(align, kStackAlign); }

/// An SGPR pair that is neither an argument register nor callee-saved in any calling convention.
inline constexpr PhysicalRegister kTailCallTarget = PhysicalRegister::makeSgpr(40);

/// Returns whether `reg` is callee-saved. Above the argument registers, caller- and callee-saved groups of eight
/// alternate, so that both classes exist under any register budget.
constexpr bool isCalleeSaved(PhysicalRegister reg) {
  const unsigned index = reg.getIndex();
  if (reg.isAgpr()) return index >= 32;
  if (reg.isVgpr()) return index >= 40 && (index & 8) != 0;
  return reg >= kStackPointer && reg < reg::kVcc && (index >= 96 || (index & 8) == 0);
}

/// The amdgpu_gfx convention has no hidden inputs and a different set of callee-saved SGPRs.
inline constexpr uint16_t kGfxArgumentSgprStart = 4;
constexpr bool isGfxCalleeSavedSgpr(PhysicalRegister reg) {
  return (reg.getIndex() >= kGfxArgumentSgprStart && reg < kReturnAddress) || reg.isInRange(kStackPointer, 3) ||
         (reg.getIndex() >= 64 && reg < reg::kVcc);
}

/// Returns the first SGPR of a shader's arguments. An implicit buffer pointer precedes them on Mesa, and a flat
/// scratch initialiser does if flat scratch needs setting up, except on PAL.
inline unsigned getShaderArgumentSgprStart(const Target& target) {
  const bool setsUpFlatScratch =
      target.hasFeature(Feature::FlatScratch) && !target.hasFeature(Feature::ArchitectedFlatScratch);
  const unsigned bufferPointerSgprCount = target.os == Os::Mesa ? 2 : 0;
  const unsigned flatScratchSgprCount = setsUpFlatScratch && target.os != Os::Pal ? 2 : 0;
  return bufferPointerSgprCount + flatScratchSgprCount;
}

/// Chain calls pass the scratch descriptor in these four SGPRs. The jump uses `kChainTarget` and `kChainExec`.
inline constexpr PhysicalRegister kChainScratchDescriptor = PhysicalRegister::makeSgpr(48);
inline constexpr PhysicalRegister kChainTarget = PhysicalRegister::makeSgpr(52);
inline constexpr PhysicalRegister kChainExec = PhysicalRegister::makeSgpr(56);
inline constexpr uint16_t kChainArgumentVgprStart = 8;

/// An implicit argument, which the caller passes unless the callee has all of `unusedAttributes`. Its registers
/// then hold `inreg` arguments, provided that the callee also has `extraFreeAttribute`.
struct HiddenInput {
  ir::PreloadedValue input;
  PhysicalRegister reg;
  const char* unusedAttributes[3];
  const char* extraFreeAttribute = nullptr;
};

inline constexpr HiddenInput kHiddenInputs[] = {
    {ir::PreloadedValue::DispatchPtr, PhysicalRegister::makeSgpr(4), {"amdgpu-no-dispatch-ptr"}},
    {ir::PreloadedValue::QueuePtr, PhysicalRegister::makeSgpr(6), {"amdgpu-no-queue-ptr"}},
    {ir::PreloadedValue::ImplicitArgPtr, PhysicalRegister::makeSgpr(8), {"amdgpu-no-implicitarg-ptr"}},
    {ir::PreloadedValue::DispatchId, PhysicalRegister::makeSgpr(10), {"amdgpu-no-dispatch-id"}},
    {ir::PreloadedValue::WorkgroupIdX,
     PhysicalRegister::makeSgpr(12),
     {"amdgpu-no-workgroup-id-x"},
     "amdgpu-no-cluster-id-x"},
    {ir::PreloadedValue::WorkgroupIdY,
     PhysicalRegister::makeSgpr(13),
     {"amdgpu-no-workgroup-id-y"},
     "amdgpu-no-cluster-id-y"},
    {ir::PreloadedValue::WorkgroupIdZ,
     PhysicalRegister::makeSgpr(14),
     {"amdgpu-no-workgroup-id-z"},
     "amdgpu-no-cluster-id-z"},
    // llc uses this register for the kernel's index into its LDS address tables.
    {ir::PreloadedValue::DynamicLds, PhysicalRegister::makeSgpr(15), {}, "amdgpu-no-lds-kernel-id"},
    {ir::PreloadedValue::WorkitemIds,
     kWorkitemIdsVgpr,
     {"amdgpu-no-workitem-id-x", "amdgpu-no-workitem-id-y", "amdgpu-no-workitem-id-z"}},
};

}  // namespace riptide::abi
