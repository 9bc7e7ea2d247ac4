// Calls a function from one wave with llc's calling convention, and verifies that callee-saved registers are
// preserved.
//
// Arguments are passed in v0 to v30 (`inreg` arguments in the free SGPRs below s30), then on the stack. The result
// is returned in v0 to v31, or else in memory through a hidden first argument. docs/diff.md lists the callee-saved
// registers. amdgpu_gfx has no implicit inputs, so it has more argument and result registers. It passes every i1 on
// the stack, and also the `inreg` arguments for which no SGPR remains.
#include <algorithm>

#include "difftest/register_parts.h"
#include "sim/exec/operands.h"
#include "sim/exec/program.h"
#include "sim/runtime/kernel_arguments.h"
#include "sim/runtime/wave_scheduler.h"
#include "sim/runtime/wave_setup.h"
#include "target/budget.h"

namespace riptide::difftest {
namespace {

using namespace sim;

constexpr unsigned kArgumentVgprCount = 31, kResultVgprCount = 32, kGfxResultVgprCount = 136, kWorkitemIdVgpr = 31;
constexpr unsigned kFirstInputSgpr = 4, kFirstFreeSgpr = 16, kReturnAddressSgpr = 30, kStackPointerSgpr = 32;

bool isSavedSgpr(unsigned index) { return index >= kStackPointerSgpr && index % 16 < (index >= 96 ? 10 : 8); }
bool isSavedGfxSgpr(unsigned index) {
  return (index >= 4 && index < kReturnAddressSgpr) || index == kStackPointerSgpr || index >= 64;
}
bool isSavedVgpr(unsigned index) { return index >= 40 && index % 16 >= 8; }
bool isSavedAgpr(unsigned index, const Target& target) {
  return index >= 32 && target.hasFeature(Feature::UnifiedVgprs);
}

class FunctionHarness {
 public:
  FunctionHarness(const Trial& trial, RunResult& outcome)
      : trial_(trial),
        outcome_(outcome),
        target_(trial.machine.program.getTarget()),
        isGfx_(trial.signature.convention == Signature::Convention::GfxFunction),
        results_(splitIntoParts(trial.signature.result, target_)),
        resultAddress_(trial.inputs.getScratchSlots().end()),
        resultBytes_(
            results_.size() > (isGfx_ ? kGfxResultVgprCount : kResultVgprCount) ? trial.signature.result.bytes : 0),
        stackPointer_(roundUp(resultAddress_ + resultBytes_, 256) + 256 * trial.variant),
        group_{0, {1, 0, 0}, createUninitializedLds(trial.machine, getMaxLdsBytes(target_))},
        wave_(trial.machine, group_, 0, getMaxRegisterCounts(target_), stackPointer_ + kDynamicStackBytes),
        activeLanes_(trial.inputs.getActiveLanes(wave_.size)),
        nextSgpr_(isGfx_                                                ? kFirstInputSgpr
                  : target_.hasFeature(Feature::ArchitectedFlatScratch) ? 0
                                                                        : kFirstFreeSgpr) {}

  void runFunction() {
    setUpWave();
    if (!isGfx_) setImplicitInputs();
    if (resultBytes_) passDword(false, [&](unsigned) { return resultAddress_; });
    for (size_t i = 0; i < trial_.signature.parameters.size(); ++i) passParameter(i);
    visitCallerMemory(false);

    const auto scalars = wave_.scalars;
    const std::vector<Lanes> vectors(&wave_.vectors[0], wave_.vectors.get() + wave_.getVectorCount());
    try {
      runWaves({&wave_, 1});
      // Without a trap handler, a trap is s_endpgm.
      if (wave_.pc != kExitAddress) throw Fault(Fault::Kind::Trap, "the function ended the wave");
    } catch (const Fault& fault) {
      // The progress of lanes on divergent paths at the trap depends on the block order.
      if (fault.getKind() != Fault::Kind::Trap || wave_.getExec() != activeLanes_) throw;
      outcome_.fault = fault;
      return;
    }
    visitCallerMemory(true);
    checkPreservedRegisters(scalars, vectors);
    recordResult();
  }

 private:
  void setUpWave() {
    const Signature& signature = trial_.signature;
    wave_.mode = getModeRegister(signature, target_);
    wave_.pc = trial_.machine.program.getObject().findSymbol(signature.name)->address;
    wave_.setScalar(reg::kExec, activeLanes_, 2);
    wave_.setScalar(PhysicalRegister::makeSgpr(kReturnAddressSgpr), kExitAddress, 2);
    // With buffer instructions, the stack pointer is scaled by the wave size.
    const bool usesBuffer = !target_.hasFeature(Feature::ArchitectedFlatScratch);
    wave_.getScalar(PhysicalRegister::makeSgpr(kStackPointerSgpr)) = stackPointer_ * (usesBuffer ? wave_.size : 1);
    if (usesBuffer) setScratchDescriptor(wave_, 0, wave_.getScratchOffset());
    setFlatScratch(wave_);
  }

  void setImplicitInputs() {
    Dispatch dispatch{trial_.inputs.getGrid(wave_.size)};
    dispatch.grid.size[0] += dispatch.grid.workgroupSize[0];
    mapRuntimeStructures(trial_.machine.memory, dispatch.grid, 0, 0);
    trial_.machine.memory.mapRegion(
        {"the hidden arguments", kKernargAddress, buildHiddenArgumentBlock(dispatch), false});
    // Dispatch pointer, queue pointer, implicit-argument pointer, dispatch ID, work-group ID and LDS kernel ID.
    unsigned sgpr = kFirstInputSgpr;
    for (const uint64_t pair :
         {kPacketAddress, kQueueAddress, kKernargAddress, uint64_t{0}, joinHalves(group_.id[0], 0), uint64_t{0}}) {
      wave_.setScalar(PhysicalRegister::makeSgpr(sgpr), pair, 2);
      sgpr += 2;
    }
    if (target_.hasFeature(Feature::ArchitectedSgprs)) setArchitectedIds(wave_);
    const uint32_t width = dispatch.grid.workgroupSize[0], height = dispatch.grid.workgroupSize[1];
    forEachLane(activeLanes_, [&](unsigned lane) {
      wave_.vectors[kWorkitemIdVgpr][lane] =
          lane % width | lane / width % height << 10 | lane / width / height << 20;
    });
  }

  void writeScratch(unsigned lane, uint32_t address, std::span<const uint8_t> bytes) {
    for (size_t i = 0; i < bytes.size(); ++i) *wave_.getScratchPointer(lane, address + i) = bytes[i];
  }

  std::vector<uint8_t> readScratch(unsigned lane, uint32_t address, uint32_t size) {
    std::vector<uint8_t> bytes(size);
    for (uint32_t i = 0; i < size; ++i) bytes[i] = *wave_.getScratchPointer(lane, address + i);
    return bytes;
  }

  uint32_t allocateStack(uint32_t bytes, uint32_t alignment) {
    const uint32_t offset = roundUp(stackBytes_, std::max(alignment, 4u));
    stackBytes_ = offset + bytes;
    return stackPointer_ + offset;
  }

  template <typename ValueOfLane>
  void passDword(bool inRegister, ValueOfLane getLaneValue, bool isBool = false) {
    if (!isGfx_ && nextSgpr_ == kFirstInputSgpr) nextSgpr_ = kFirstFreeSgpr;
    if (inRegister && nextSgpr_ < kReturnAddressSgpr && !(isGfx_ && isBool)) {
      wave_.getScalar(PhysicalRegister::makeSgpr(nextSgpr_++)) = getLaneValue(0);
    } else if (nextVgpr_ < kArgumentVgprCount + (isGfx_ ? 1 : 0) && !(isGfx_ && (inRegister || isBool))) {
      Lanes& lanes = wave_.vectors[nextVgpr_++];
      forEachLane(activeLanes_, [&](unsigned lane) { lanes[lane] = getLaneValue(lane); });
    } else {
      const uint32_t address = allocateStack(4, 4);
      forEachLane(activeLanes_, [&](unsigned lane) {
        writeValueAt({wave_.getScratchPointer(lane, address), 4}, 0, getLaneValue(lane), 4);
      });
    }
  }

  void passParameter(size_t index) {
    const Parameter& parameter = trial_.signature.parameters[index];
    const bool isUniform = parameter.inRegister || trial_.inputs.hasUniformArguments();
    if (parameter.byValuePointee) {
      const uint32_t address = allocateStack(parameter.bytes, parameter.alignment);
      std::vector<uint8_t> bytes(parameter.bytes);
      return forEachLane(activeLanes_, [&](unsigned lane) {
        trial_.inputs.fillPointee(*parameter.byValuePointee, lane, bytes);
        writeScratch(lane, address, bytes);
      });
    }
    for (const RegisterPart& part : splitIntoParts(parameter, target_))
      passDword(
          parameter.inRegister,
          [&](unsigned lane) { return getArgumentPart(trial_, index, part, isUniform ? 0 : lane); },
          part.member->type.bits == 1 && part.member->elementCount == 1);
  }

  /// Initialises the LDS and caller-stack memory that the arguments point to or, if `hasEnded`, records its
  /// changes.
  void visitCallerMemory(bool hasEnded) {
    visitLdsSlots(trial_.inputs, group_, hasEnded, outcome_);
    const Slots& slots = trial_.inputs.getScratchSlots();
    std::vector<uint8_t> initialBytes(slots.size);
    for (size_t i = 0; i < slots.pointees.size(); ++i) {
      const uint32_t start = slots.start + i * slots.size;
      forEachLane(activeLanes_, [&](unsigned lane) {
        trial_.inputs.fillPointee(slots.pointees[i], lane, initialBytes);
        if (hasEnded)
          outcome_.addChanges({EffectLocation::Kind::Scratch, lane, start}, initialBytes,
                              readScratch(lane, start, slots.size));
        else
          writeScratch(lane, start, initialBytes);
      });
    }
  }

  bool mustPreserveSgpr(unsigned index) const {
    if (trial_.signature.hasOnlyKnownCallers) return index == kStackPointerSgpr;
    return isGfx_ ? isSavedGfxSgpr(index) : isSavedSgpr(index);
  }

  /// Returns the lanes in which the VGPR or AGPR `reg` must be preserved. Inactive lanes preserve every VGPR.
  uint64_t getPreservedLanes(PhysicalRegister reg) const {
    const unsigned index = reg.getIndex();
    const bool isSaved = reg.isVgpr() ? isSavedVgpr(index) && (resultBytes_ || index >= results_.size())
                                      : isSavedAgpr(index, target_);
    if (isSaved && !trial_.signature.hasOnlyKnownCallers) return wave_.getAllLanesMask();
    return reg.isVgpr() ? wave_.getAllLanesMask() & ~activeLanes_ : 0;
  }

  void checkPreservedRegisters(const decltype(Wave::scalars)& scalars, const std::vector<Lanes>& vectors) const {
    const auto requirePreserved = [](bool isPreserved, const char* registerName, unsigned index = ~0u,
                                     unsigned lane = ~0u) {
      if (isPreserved) return;
      throw Fault(Fault::Kind::CallingConventionViolation,
                  std::string("the call changes ") + registerName + (index != ~0u ? std::to_string(index) : "") +
                      (lane != ~0u ? " in lane " + std::to_string(lane) : ""));
    };
    requirePreserved(wave_.getExec() == activeLanes_, "exec");
    for (unsigned i = 0; i < wave_.registers.sgprCount; ++i)
      requirePreserved(!mustPreserveSgpr(i) || wave_.scalars[i] == scalars[i], "s", i);
    for (unsigned i = 0; i < vectors.size(); ++i) {
      if (wave_.vectors[i] == vectors[i]) continue;
      const auto reg = PhysicalRegister::makeFromNumber(reg::kVgpr0.getNumber() + i);
      forEachLane(getPreservedLanes(reg), [&](unsigned lane) {
        requirePreserved(wave_.vectors[i][lane] == vectors[i][lane], reg.isVgpr() ? "v" : "a", reg.getIndex(),
                         lane);
      });
    }
  }

  void recordResult() {
    forEachLane(activeLanes_, [&](unsigned lane) {
      if (resultBytes_) return recordResultInMemory(lane);
      for (size_t i = 0; i < results_.size(); ++i)
        outcome_.effects.push_back(
            {{EffectLocation::Kind::Result, lane, i}, results_[i].extractValue(wave_.vectors[i][lane])});
    });
  }

  /// Records the members of the result of `lane`, skipping the padding between them.
  void recordResultInMemory(unsigned lane) {
    uint64_t dwordIndex = 0;
    for (const Member& member : trial_.signature.result.members) {
      std::vector<uint8_t> bytes =
          readScratch(lane, resultAddress_ + member.offset, (member.type.bits * member.elementCount + 7) / 8);
      bytes.resize(roundUp(bytes.size(), 4));
      for (size_t offset = 0; offset < bytes.size(); offset += 4)
        outcome_.effects.push_back(
            {{EffectLocation::Kind::Result, lane, dwordIndex++}, readValueAt<uint32_t>(bytes, offset)});
    }
  }

  const Trial& trial_;
  RunResult& outcome_;
  const Target& target_;
  const bool isGfx_;
  const std::vector<RegisterPart> results_;
  const uint32_t resultAddress_, resultBytes_, stackPointer_;
  Workgroup group_;
  Wave wave_;
  const uint64_t activeLanes_;
  unsigned nextSgpr_;
  unsigned nextVgpr_ = 0;
  uint32_t stackBytes_ = 0;
};

}  // namespace

void enterFunction(const Trial& trial, RunResult& outcome) { FunctionHarness(trial, outcome).runFunction(); }

}  // namespace riptide::difftest
