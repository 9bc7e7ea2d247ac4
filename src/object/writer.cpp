// Emits the contents of a code object in the order and format that the target's OS ABI requires.
#include "object/writer.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>

#include "object/streamer.h"
#include "object/symbol_names.h"

namespace riptide::object {
namespace {

constexpr uint64_t kEntryAlignment = 256;  // in bytes; the hardware stores an entry address without its low 8 bits
constexpr uint32_t kCodeEndWord = 0xbf9f0000;  // s_code_end

/// Emits the (register, value) pairs that Mesa reads from .AMDGPU.config.
void writeConfig(const Function& function, const ProgramInfo& programInfo, Streamer& streamer) {
  // Pseudo-registers that Mesa reads for its shader statistics.
  constexpr uint32_t kSpilledSgprs = 4;
  constexpr uint32_t kSpilledVgprs = 8;
  // For a graphics stage, only the register counts are emitted; the driver sets the mode bits.
  constexpr uint32_t kRegisterCountMask = 0x3ff;

  const uint32_t rsrc1 = reg::getRsrc1Address(function.stage);
  const uint32_t rsrc2 = rsrc1 + 4;
  llvm::SmallVector<uint32_t, 16> words;
  if (isGraphics(function.stage) || function.isShaderFunction)
    words = {rsrc1, programInfo.rsrc1 & kRegisterCountMask, reg::kGraphicsScratchSize, programInfo.scratchSize};
  else
    words = {rsrc1, programInfo.rsrc1, rsrc2, programInfo.rsrc2, reg::kComputeScratchSize, programInfo.scratchSize};
  if (function.stage == Stage::Pixel) {
    words.append({rsrc2, programInfo.rsrc2 & ~1U, reg::kPixelInputsEnabled,
                  function.shaderInputs.pixelInputsEnabled, reg::kPixelInputsAllocated,
                  function.shaderInputs.pixelInputsAllocated});
  }
  words.append(
      {kSpilledSgprs, function.resources.sgprSpillCount, kSpilledVgprs, function.resources.vgprSpillCount});
  streamer.switchSection(kConfig, 1);
  streamer.emitDwords(words);
}

/// Emits .AMDGPU.config for R600 to Cayman.
void writeVliwConfig(const Target& target, const Function& function, Streamer& streamer) {
  constexpr uint32_t kShaderControl = 0x2880c, kKillEnable = 1 << 6, kLdsAllocation = 0x288e8;
  const Stage stage = function.stage;
  // The address of SQ_PGM_RESOURCES for the stage.
  uint32_t resourcesRegister = stage == Stage::Pixel ? 0x28850 : 0x28868;
  if (target.hasFeature(Feature::EvergreenInsts))
    resourcesRegister = stage == Stage::Pixel      ? 0x28844
                        : stage == Stage::Vertex   ? 0x28860
                        : stage == Stage::Geometry ? 0x28878
                                                   : 0x288d4;
  const ResourceUsage& resources = function.resources;
  llvm::SmallVector<uint32_t, 6> words{resourcesRegister,
                                       resources.vgprCount | uint32_t{resources.stackEntryCount} << 8,
                                       kShaderControl, resources.killsPixels ? kKillEnable : 0};
  if (!isGraphics(stage)) words.append({kLdsAllocation, (resources.ldsBytes + 3) / 4});
  streamer.switchSection(kConfig, 1);
  streamer.emitDwords(words);
}

void writeFunction(const Module& module, const Function& function, Streamer& streamer) {
  const Target& target = module.target;
  const ProgramInfo programInfo = target.isVliw() ? ProgramInfo{} : computeProgramInfo(module, function);
  if (target.isVliw())
    writeVliwConfig(target, function, streamer);
  else if (target.os == Os::None || target.os == Os::Mesa)
    writeConfig(function, programInfo, streamer);

  const bool hasHeader = getKernelHeaderSize(target, function) != 0;
  streamer.switchSection(
      function.section,
      std::max(function.alignment, function.isEntryPoint() || target.isVliw() ? kEntryAlignment : 4));
  streamer.beginSymbol(function.symbol, hasHeader ? SymbolType::KernelWithHeader : SymbolType::Function);
  if (hasHeader) streamer.emitKernelHeader(makeKernelHeader(target, function, programInfo));
  streamer.emitCode(function.code);
  streamer.endSymbol(function.symbol);

  if (const std::string& text = function.code.disassembly; !text.empty()) {
    streamer.switchSection(kDisassembly, 1);
    streamer.emitVariableData({.size = text.size(), .bytes = text});
  }

  if (function.isKernel && target.os == Os::Hsa) {
    streamer.switchSection(kRodata, sizeof(KernelDescriptor));
    streamer.emitKernelDescriptor(function, programInfo, makeKernelDescriptor(target, function, programInfo));
  }
}

/// Pads .text, because instruction prefetch reads past the last instruction and must not reach unmapped memory.
void padCodeEnd(const Target& target, Streamer& streamer) {
  const bool isCdna = target.hasFeature(Feature::Gfx90aInsts);
  if (!isCdna && !target.isAtLeast(Generation::Gfx10)) return;
  if (target.os != Os::Hsa && target.os != Os::Pal) return;
  const unsigned cacheLineBytes = target.isAtLeast(Generation::Gfx11) ? 128 : 64;
  const unsigned cacheLineCount = isCdna ? 16 : 3;
  streamer.switchSection(kText, 1);
  streamer.emitPadding(isCdna ? kNopWord : kCodeEndWord, cacheLineBytes, cacheLineCount * cacheLineBytes / 4);
}

void writeVariable(const Variable& variable, Streamer& streamer) {
  if (variable.section == kCommon || variable.section == kLds) return streamer.emitCommonSymbol(variable);
  streamer.switchSection(variable.section, variable.alignment);
  streamer.beginSymbol(variable.symbol, SymbolType::Object);
  streamer.emitVariableData(variable);
  streamer.endSymbol(variable.symbol);
}

}  // namespace

std::string writeModule(const Module& module, OutputKind kind) {
  checkSymbolNames(module);
  // `OutputKind::Null` also uses the ELF streamer, so that it reports the same errors.
  const auto streamer = kind == OutputKind::Assembly ? createAsmStreamer(module)
                                                     : createElfStreamer(module, kind == OutputKind::Loadable);
  for (const Function& function : module.functions)
    if (!function.omitted) writeFunction(module, function, *streamer);
  if (!module.functions.empty()) padCodeEnd(module.target, *streamer);
  for (const Variable& variable : module.variables) writeVariable(variable, *streamer);
  for (const Alias& alias : module.aliases) streamer->emitAlias(alias);
  if (module.lineTable) {
    streamer->switchSection(*module.lineTable, 1);
    streamer->emitLineTable();
  }
  return kind == OutputKind::Null ? std::string() : streamer->finishOutput();
}

}  // namespace riptide::object
