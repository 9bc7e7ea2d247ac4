// Assigns SGPRs to the preloaded values of an entry point. The hardware packs them into the lowest SGPRs in a fixed
// order, so each one's register depends on which others are enabled. This runs after VGPR allocation, because
// spills enable the scratch inputs.
#include "gcn/frame/frame.h"
#include "ir/call_abi.h"
#include "support/bits.h"
#include "support/error.h"

namespace riptide::gcn {
namespace {

using ir::PreloadedValue;

/// Frees s[0:3] for the scratch descriptor by relocating their values above the first `sgprCount` SGPRs. Returns
/// the new SGPR count.
unsigned relocateFirstSgprs(Function& function, ScratchInputs& scratch, unsigned sgprCount) {
  llvm::SmallVector<Operand*, 16> precolored;
  for (const Inst& inst : function.insts) {
    if (inst.pseudo != Pseudo::Entry && inst.pseudo != Pseudo::Return) continue;
    for (Operand& operand : function.getOperands(inst)) {
      if (operand.kind != Bank::Sgpr || operand.dwordCount == 0) continue;
      precolored.push_back(&operand);
      sgprCount = std::max(sgprCount, operand.getRegisterIndex() + 1);
    }
  }
  const auto& shader = function.source->attributes.shader;
  if (shader && shader->isChain) sgprCount = std::max(sgprCount, abi::kChainScratchDescriptor.getIndex() + 4);
  const unsigned destination = roundUp(std::max(sgprCount, 4U), 4);
  const auto getRelocatedRegister = [&](PhysicalRegister sgpr) {
    return sgpr.getIndex() < 4 ? sgpr + destination : sgpr;
  };
  scratch.relocatedSgprBase = PhysicalRegister::makeSgpr(destination);
  for (Operand* operand : precolored) operand->code = getRelocatedRegister(operand->getRegister());
  for (std::optional<PhysicalRegister>* input : {&scratch.waveOffset, &scratch.palTable})
    if (*input) *input = getRelocatedRegister(**input);
  return destination + 4;
}

/// Assigns a shader's scratch inputs and returns its SGPR count. The scratch wave offset follows the arguments,
/// whose registers the signature fixes.
unsigned assignShaderInputs(const ir::ShaderEntry& shader, const Target& target, Frame& frame,
                            object::KernelInputs& inputs) {
  constexpr uint16_t kMergedWaveOffset = 5, kMergedPalTable = 8;
  uint16_t nextSgpr = shader.inputSgprCount;
  if (!frame.hasScratch || target.hasFeature(Feature::ArchitectedFlatScratch) || shader.isChain) return nextSgpr;
  if (target.os == Os::Hsa) throw Unsupported("scratch memory in a graphics shader on the amdhsa OS");
  ScratchInputs& scratch = frame.scratchInputs;
  inputs.privateSegmentWaveOffset = true;
  scratch.waveOffset = PhysicalRegister::makeSgpr(shader.isMerged ? kMergedWaveOffset : nextSgpr++);
  if (shader.isMerged) nextSgpr = std::max<uint16_t>(nextSgpr, kMergedPalTable + 1);
  if (target.os == Os::Pal) scratch.palTable = PhysicalRegister::makeSgpr(shader.isMerged ? kMergedPalTable : 0);
  if (!target.hasFeature(Feature::FlatScratch)) return nextSgpr;
  scratch.flatInit = PhysicalRegister::makeSgpr(scratch.palTable ? roundUp(nextSgpr, 2)
                                                                 : abi::getShaderArgumentSgprStart(target) - 2);
  return std::max<unsigned>(nextSgpr, scratch.flatInit->getIndex() + 2);
}

unsigned assignKernelInputs(Function& function, const Target& target, Frame& frame, object::KernelInputs& inputs) {
  const auto usesValue = [&](PreloadedValue value) {
    return (function.preloadedValueMask >> unsigned(value) & 1) != 0;
  };
  const bool isArchitected = target.hasFeature(Feature::ArchitectedFlatScratch);
  const bool needsDescriptor = frame.hasScratch && !target.hasFeature(Feature::FlatScratch);
  const bool idsInTtmps = target.hasFeature(Feature::ArchitectedSgprs);
  const bool mayAccessScratchViaFlat =
      (function.usesFlat || function.hasCalls) && !function.source->attributes.omitsFlatScratchInit;
  inputs.privateSegmentBuffer |= needsDescriptor && (target.os == Os::Hsa || target.os == Os::Mesa);
  inputs.dispatchPtr |= usesValue(PreloadedValue::DispatchPtr);
  inputs.queuePtr |= usesValue(PreloadedValue::QueuePtr);
  inputs.kernargSegmentPtr |= usesValue(PreloadedValue::KernargPtr);
  inputs.dispatchId |= usesValue(PreloadedValue::DispatchId);
  inputs.flatScratchInit |= frame.hasScratch && !isArchitected && target.hasFeature(Feature::FlatAddressSpace) &&
                            (!needsDescriptor || (inputs.privateSegmentBuffer && mayAccessScratchViaFlat));
  inputs.privateSegmentWaveOffset = frame.hasScratch && !isArchitected;
  inputs.workitemIdDimensions = std::max(inputs.workitemIdDimensions, function.workitemIdDimensions);
  for (unsigned axis = 0; axis < 3; ++axis)
    inputs.workgroupId[axis] |=
        axis == 0 || usesValue(ir::getWorkgroupIdValue(axis)) || (idsInTtmps && function.hasCalls);

  PhysicalRegister sgprOfValue[unsigned(PreloadedValue::Count)] = {};
  uint16_t nextSgpr = inputs.privateSegmentBuffer ? 4 : 0;
  const auto allocateSgprs = [&](bool isEnabled, unsigned count) {
    const PhysicalRegister first = PhysicalRegister::makeSgpr(nextSgpr);
    if (isEnabled) nextSgpr += count;
    return first;
  };
  sgprOfValue[unsigned(PreloadedValue::DispatchPtr)] = allocateSgprs(inputs.dispatchPtr, 2);
  sgprOfValue[unsigned(PreloadedValue::QueuePtr)] = allocateSgprs(inputs.queuePtr, 2);
  sgprOfValue[unsigned(PreloadedValue::KernargPtr)] = allocateSgprs(inputs.kernargSegmentPtr, 2);
  sgprOfValue[unsigned(PreloadedValue::DispatchId)] = allocateSgprs(inputs.dispatchId, 2);
  const PhysicalRegister flatInit = allocateSgprs(inputs.flatScratchInit, 2);
  if (inputs.flatScratchInit && frame.hasScratch) frame.scratchInputs.flatInit = flatInit;
  const PhysicalRegister firstPreloaded = PhysicalRegister::makeSgpr(nextSgpr);
  nextSgpr = uint16_t(object::getUserSgprCount(target, inputs));
  for (unsigned axis = 0; axis < 3; ++axis)
    sgprOfValue[unsigned(ir::getWorkgroupIdValue(axis))] =
        allocateSgprs(inputs.workgroupId[axis] && !idsInTtmps, 1);
  if (inputs.privateSegmentWaveOffset) frame.scratchInputs.waveOffset = allocateSgprs(true, 1);

  if (needsDescriptor && target.os == Os::Pal) frame.scratchInputs.palTable = reg::kSgpr0;
  for (Operand& def : function.getDefs(function[function.blocks[0][0]])) {
    if (def.kind != Bank::Sgpr || def.dwordCount == 0) continue;
    // Instruction selection stored the index of the input in place of the SGPR index.
    const unsigned input = def.getRegisterIndex();
    def.code =
        input < std::size(sgprOfValue) ? sgprOfValue[input] : firstPreloaded + (input - std::size(sgprOfValue));
  }
  return nextSgpr;
}

}  // namespace

unsigned assignPreloadedRegisters(Function& function, const Target& target, Frame& frame,
                                  object::KernelInputs& inputs) {
  const auto& shader = function.source->attributes.shader;
  const unsigned sgprCount = shader ? assignShaderInputs(*shader, target, frame, inputs)
                                    : assignKernelInputs(function, target, frame, inputs);
  const bool buildsDescriptor =
      frame.hasScratch && !target.hasFeature(Feature::FlatScratch) && !inputs.privateSegmentBuffer;
  return buildsDescriptor ? relocateFirstSgprs(function, frame.scratchInputs, sgprCount) : sgprCount;
}

void addKernargPreloadHeader(std::vector<isa::Inst>& insts, const object::KernelInputs& inputs) {
  constexpr unsigned kHeaderDwords = 64;
  constexpr int32_t kWaitForScalarLoads = 0xc07f;
  if (inputs.preloadedKernargDwordCount == 0) return;
  const unsigned kernargPtrSgpr =
      (inputs.privateSegmentBuffer ? 4 : 0) + (inputs.dispatchPtr ? 2 : 0) + (inputs.queuePtr ? 2 : 0);
  const unsigned firstPreloadSgpr =
      kernargPtrSgpr + 2 + (inputs.dispatchId ? 2 : 0) + (inputs.flatScratchInit ? 2 : 0);
  std::vector<isa::Inst> header;
  for (unsigned i = 0; i < inputs.preloadedKernargDwordCount; ++i) {
    header.push_back({.op = isa::Op::s_load_b32,
                      .dst = {isa::makeSgpr(firstPreloadSgpr + i)},
                      .src = {isa::makeSgpr(kernargPtrSgpr, 2)},
                      .fields = {int32_t(4 * i)}});
  }
  const auto nopCount = int32_t(kHeaderDwords - 2 * header.size() - 2);
  header.push_back({.op = isa::Op::s_waitcnt, .fields = {kWaitForScalarLoads}});
  header.push_back({.op = isa::Op::s_branch, .fields = {nopCount}});
  header.insert(header.end(), nopCount, {.op = isa::Op::s_nop});
  insts.insert(insts.begin(), header.begin(), header.end());
}

}  // namespace riptide::gcn
