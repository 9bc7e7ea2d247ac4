// A function's register limits, register usage and stack frame. Register allocation fills these in, and frame
// lowering reads them.
#pragma once

#include "gcn/mir/function.h"
#include "gcn/mir/register_set.h"
#include "object/module.h"

namespace riptide::gcn {

struct RegisterBudget {
  unsigned sgprCount = 0;
  unsigned vgprCount = 0;
  unsigned agprCount = 0;
  unsigned maxWaveCount = 0;  // occupancy limit per SIMD, independent of register usage
};

/// Returns the largest register counts with which one work-group fits and `attributes` are satisfied.
RegisterBudget computeRegisterBudget(const ir::Attributes& attributes, const Target& target);

/// The preloaded SGPRs from which an entry point initialises scratch access.
struct ScratchInputs {
  std::optional<PhysicalRegister> waveOffset;
  std::optional<PhysicalRegister> flatInit;
  /// The new base register of s[0:3], if the scratch descriptor has to be built there.
  std::optional<PhysicalRegister> relocatedSgprBase;
  /// The SGPR with the low address dword of PAL's global information table, if the scratch descriptor is loaded
  /// from it.
  std::optional<PhysicalRegister> palTable;
};

/// The stack frame layout is: arguments, stack objects, spilled AGPRs, VGPRs and SGPRs, then saved registers.
struct Frame {
  RegisterBudget budget;
  uint32_t objectBytes = 0;

  RegisterSet writtenRegisters[3];  // indexed by bank
  unsigned spillSlotCounts[3] = {};
  /// The first `agprSlotCount` VGPR spill slots are AGPRs, starting at `firstSpillAgpr`.
  unsigned agprSlotCount = 0;
  PhysicalRegister firstSpillAgpr = reg::kAgpr0;

  /// The VGPRs whose lanes hold spilled SGPRs, followed by callee-saved SGPRs.
  std::vector<PhysicalRegister> sgprSpillVgprs;
  unsigned reservedSpillVgprCount = 0;
  /// The first `laneSlotCount` SGPR spill slots are VGPR lanes. The rest are in scratch memory, accessed through
  /// the last of `sgprSpillVgprs`.
  unsigned laneSlotCount = 0;
  /// The VGPRs reserved for WWM and strict WQM values, whose inactive lanes are live too.
  RegisterSet wwmVgprs;

  /// Reserved temporaries: an aligned SGPR pair for long branches, swaps and offsets, and two VGPRs for AGPR
  /// copies.
  PhysicalRegister scratchSgprPair;
  PhysicalRegister agprCopyVgprs[2] = {reg::kVgpr0, reg::kVgpr0};

  bool hasScratch = false;
  ScratchInputs scratchInputs;
};

/// Adds the preloaded values that a kernel or shader needs to `inputs`, and precolours the defs of its Entry
/// instruction. Returns the number of SGPRs that they occupy.
unsigned assignPreloadedRegisters(Function& function, const Target& target, Frame& frame,
                                  object::KernelInputs& inputs);

/// Prepends a 256-byte header that loads the preloaded kernel arguments. Only firmware without preload support
/// executes it.
void addKernargPreloadHeader(std::vector<isa::Inst>& insts, const object::KernelInputs& inputs);

}  // namespace riptide::gcn
