// Encodes the resource usage of a function in PGM_RSRC1 to PGM_RSRC3, the kernel descriptor and amd_kernel_code_t.
#include "object/program_info.h"

#include <llvm/Support/MathExtras.h>
#include <llvm/TargetParser/TargetParser.h>

#include <algorithm>
#include <bit>

#include "support/error.h"
#include "target/budget.h"

namespace riptide::object {
namespace {

constexpr unsigned kMaxUserSgprCount = 16;
constexpr unsigned kInitBugSgprCount = 96;  // the fixed allocation that Feature::SgprInitBug requires
constexpr unsigned kInstructionCacheLineBytes = 128;

constexpr uint32_t shiftField(unsigned shift, uint32_t value) { return value << shift; }

/// Returns `count` in the hardware encoding: the number of granules minus one.
uint32_t encodeRegisterCount(unsigned count, unsigned granule) {
  return llvm::divideCeil(std::max(count, 1U), granule) - 1;
}

unsigned countWorkgroupIds(const KernelInputs& inputs) { return std::ranges::count(inputs.workgroupId, true); }

void checkLimit(const Module& module, const Function& function, const char* resourceName, unsigned requiredCount,
                unsigned limit) {
  if (requiredCount <= limit) return;
  throw Error("'" + module.symbols[function.symbol].name + "' needs " + std::to_string(requiredCount) + " " +
              resourceName + ", but " + std::string(module.target.processor->name) + " allows " +
              std::to_string(limit));
}

void countRegisters(const Target& target, const Function& function, ProgramInfo& programInfo) {
  const ResourceUsage& resources = function.resources;
  unsigned sgprCount = resources.sgprCount;
  unsigned vgprCount = resources.vgprCount;
  if (function.isKernel) {
    const KernelInputs& inputs = function.inputs;
    const unsigned systemSgprCount = countWorkgroupIds(inputs) + (inputs.privateSegmentWaveOffset ? 1 : 0);
    sgprCount = std::max(sgprCount, getUserSgprCount(target, inputs) + systemSgprCount);
    vgprCount = std::max<unsigned>(vgprCount,
                                   target.hasFeature(Feature::PackedWorkitemIds) ? 1 : inputs.workitemIdDimensions);
  }
  // On gfx6, no assembler directive can disable the FLAT_SCRATCH reservation of a descriptor.
  programInfo.reservesFlatScratch = resources.usesFlatScratch || (target.os == Os::Hsa && target.isa == Isa::Gfx6);
  programInfo.explicitSgprCount = sgprCount;
  programInfo.totalSgprCount =
      sgprCount + getExtraSgprCount(target, resources.usesVcc, programInfo.reservesFlatScratch);
  if (target.hasFeature(Feature::SgprInitBug))
    programInfo.totalSgprCount = std::max<unsigned>(programInfo.totalSgprCount, kInitBugSgprCount);
  programInfo.totalVgprCount = getTotalVgprCount(target, vgprCount, resources.agprCount);
}

/// Returns the MEM_ORDERED, WGP_MODE and FWD_PROGRESS bits of PGM_RSRC1, whose positions depend on the stage.
uint32_t packSchedulingBits(const Target& target, const Function& function) {
  if (!target.isAtLeast(Generation::Gfx10)) return 0;
  const bool wgpMode = !target.hasFeature(Feature::CuMode);
  switch (function.stage) {
    case Stage::None:
    case Stage::Compute:
      return shiftField(29, wgpMode) | shiftField(30, 1) | shiftField(31, function.limits.forwardProgress);
    case Stage::Pixel: return shiftField(25, 1);
    case Stage::Vertex: return shiftField(27, 1);
    case Stage::Geometry: return shiftField(25, 1) | shiftField(27, wgpMode);
    case Stage::Hull: return shiftField(24, 1) | shiftField(26, wgpMode);
    default: return 0;
  }
}

uint32_t packRsrc1(const Target& target, const Function& function, const ProgramInfo& programInfo) {
  const unsigned vgprGranule = target.hasFeature(Feature::UnifiedVgprs) || target.waveSize == 32 ? 8 : 4;
  const FloatMode& mode = function.floatMode;
  uint32_t bits = encodeRegisterCount(programInfo.totalVgprCount, vgprGranule) | shiftField(16, mode.denormals32) |
                  shiftField(18, mode.denormals16And64);
  if (!target.isAtLeast(Generation::Gfx10))
    bits |= shiftField(6, encodeRegisterCount(programInfo.totalSgprCount, 8));
  if (!target.isAtLeast(Generation::Gfx12)) bits |= shiftField(21, mode.dx10Clamp) | shiftField(23, mode.ieee);
  return bits | packSchedulingBits(target, function);
}

uint32_t packRsrc2(const Target& target, const Function& function, const ProgramInfo& programInfo) {
  const uint32_t ldsGranuleCount = llvm::divideCeil(function.resources.ldsBytes, getLdsGranuleBytes(target));
  uint32_t bits = shiftField(0, programInfo.usesScratch);
  if (function.stage == Stage::Pixel)
    return bits | shiftField(8, target.isAtLeast(Generation::Gfx11) ? llvm::divideCeil(ldsGranuleCount, 2U)
                                                                    : ldsGranuleCount);
  if (isGraphics(function.stage)) return bits;
  const KernelInputs& inputs = function.inputs;
  bits |= shiftField(1, function.isKernel ? getUserSgprCount(target, inputs) : function.shaderInputs.userSgprCount);
  for (unsigned axis = 0; axis < 3; ++axis) bits |= shiftField(7 + axis, inputs.workgroupId[axis]);
  bits |= shiftField(11, std::max<unsigned>(inputs.workitemIdDimensions, 1) - 1);
  // On HSA, the command processor sets TRAP_PRESENT and LDS_SIZE.
  if (target.os != Os::Hsa)
    bits |= shiftField(6, target.hasFeature(Feature::TrapHandler)) | shiftField(15, ldsGranuleCount);
  return bits;
}

uint32_t packRsrc3(const Target& target, const Function& function) {
  if (target.hasFeature(Feature::UnifiedVgprs))
    return encodeRegisterCount(function.resources.vgprCount, 4) |
           shiftField(16, target.hasFeature(Feature::TgSplit));
  if (!target.isAtLeast(Generation::Gfx11)) return 0;
  const size_t prefetchLineCount = llvm::divideCeil(function.code.bytes.size(), kInstructionCacheLineBytes);
  return shiftField(4, std::min<size_t>(prefetchLineCount, target.isAtLeast(Generation::Gfx12) ? 255 : 63));
}

/// Returns the code property bits that the kernel descriptor and amd_kernel_code_t share.
uint32_t packCodeProperties(const Target& target, const KernelInputs& inputs) {
  return shiftField(0, inputs.privateSegmentBuffer) | shiftField(1, inputs.dispatchPtr) |
         shiftField(2, inputs.queuePtr) | shiftField(3, inputs.kernargSegmentPtr) |
         shiftField(4, inputs.dispatchId) | shiftField(5, inputs.flatScratchInit) |
         shiftField(10, target.waveSize == 32);
}

}  // namespace

unsigned getUserSgprCount(const Target& target, const KernelInputs& inputs) {
  unsigned count = inputs.preloadedKernargDwordCount;
  if (inputs.privateSegmentBuffer) count += 4;
  for (const bool isEnabled :
       {inputs.dispatchPtr, inputs.queuePtr, inputs.kernargSegmentPtr, inputs.dispatchId, inputs.flatScratchInit})
    if (isEnabled) count += 2;
  if (target.hasFeature(Feature::UserSgprInit16Bug) && target.waveSize == 32)
    return std::max(count, kMaxUserSgprCount - countWorkgroupIds(inputs));
  return count;
}

ProgramInfo computeProgramInfo(const Module& module, const Function& function) {
  const Target& target = module.target;
  const ResourceUsage& resources = function.resources;
  ProgramInfo programInfo;
  countRegisters(target, function, programInfo);
  checkLimit(module, function, "bytes of LDS", resources.ldsBytes, getMaxLdsBytes(target));
  checkLimit(module, function, "bytes of scratch for each lane", resources.scratchBytes,
             getMaxScratchBytes(target));
  checkLimit(module, function, "VGPRs", programInfo.totalVgprCount, getVgprBudget(target, 1));
  checkLimit(module, function, "user SGPRs", getUserSgprCount(target, function.inputs), kMaxUserSgprCount);
  if (target.hasFeature(Feature::SgprInitBug))
    checkLimit(module, function, "SGPRs", programInfo.totalSgprCount, kInitBugSgprCount);

  // ROCr rejects a code object that enables scratch with a size of zero. The wave offset is the last preloaded
  // SGPR, so disabling it does not shift other inputs.
  programInfo.usesScratch = resources.scratchBytes != 0 || resources.dynamicStack;
  const unsigned scratchGranuleBytes = target.isAtLeast(Generation::Gfx11) ? 256 : 1024;
  programInfo.scratchSize =
      shiftField(12, llvm::divideCeil(resources.scratchBytes * target.waveSize, scratchGranuleBytes));
  programInfo.rsrc1 = packRsrc1(target, function, programInfo);
  programInfo.rsrc2 = packRsrc2(target, function, programInfo);
  programInfo.rsrc3 = packRsrc3(target, function);
  return programInfo;
}

KernelDescriptor makeKernelDescriptor(const Target& target, const Function& kernel,
                                      const ProgramInfo& programInfo) {
  KernelDescriptor words = {kernel.resources.ldsBytes, kernel.resources.scratchBytes, kernel.kernel.kernargBytes};
  words[11] = programInfo.rsrc3;
  words[12] = programInfo.rsrc1;
  words[13] = programInfo.rsrc2;
  words[14] = packCodeProperties(target, kernel.inputs) |
              shiftField(11, kernel.resources.dynamicStack && target.codeObjectVersion >= 5) |
              shiftField(16, kernel.inputs.preloadedKernargDwordCount);
  return words;
}

KernelHeader makeKernelHeader(const Target& target, const Function& kernel, const ProgramInfo& programInfo) {
  constexpr uint32_t kLog2SegmentAlignment = 4;  // 16 bytes, the minimum
  constexpr uint32_t kDwordPrivateElements = shiftField(17, 1);
  constexpr uint32_t kPointersOf64Bits = shiftField(19, 1);
  const llvm::AMDGPU::IsaVersion version = llvm::AMDGPU::getIsaVersion(target.processor->name);
  // amd_kernel_code_t version 1.2, the machine kind and version, and the entry byte offset.
  KernelHeader words = {1, 2, 1 | shiftField(16, version.Major), version.Minor | shiftField(16, version.Stepping),
                        sizeof(KernelHeader)};
  words[12] = programInfo.rsrc1;
  words[13] = programInfo.rsrc2;
  words[14] = packCodeProperties(target, kernel.inputs) | kDwordPrivateElements | kPointersOf64Bits |
              shiftField(20, kernel.resources.dynamicStack) | shiftField(22, mayBeEnabled(target.xnack));
  words[15] = kernel.resources.scratchBytes;
  words[16] = kernel.resources.ldsBytes;
  words[18] = kernel.kernel.kernargBytes;
  words[21] = programInfo.totalSgprCount | shiftField(16, programInfo.totalVgprCount);
  words[25] = std::max<uint32_t>(std::countr_zero(kernel.kernel.kernargAlignment), kLog2SegmentAlignment) |
              shiftField(8, kLog2SegmentAlignment) | shiftField(16, kLog2SegmentAlignment) |
              shiftField(24, std::countr_zero(target.waveSize));
  words[26] = ~0U;  // call_convention: none
  return words;
}

}  // namespace riptide::object
