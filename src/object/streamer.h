// The output interface for a module, like LLVM's MCStreamer. writer.cpp makes the same calls for ELF and assembly
// output, so assembling the text gives the same layout as direct object emission.
#pragma once

#include <memory>
#include <span>

#include "object/module.h"
#include "object/program_info.h"

namespace riptide::object {

/// The enumerators have the values of STT_*.
enum class SymbolType : uint8_t { None = 0, Object = 1, Function = 2, Section = 3, KernelWithHeader = 10 };

inline constexpr uint32_t kNopWord = 0xbf800000;  // s_nop 0, in every generation

class Streamer {
 public:
  virtual ~Streamer() = default;

  /// Makes `section` current, and pads it to a multiple of `alignment` bytes.
  virtual void switchSection(SectionId section, uint64_t alignment) = 0;
  virtual void beginSymbol(SymbolId symbol, SymbolType type) = 0;
  virtual void endSymbol(SymbolId symbol) = 0;

  virtual void emitCode(const MachineCode& code) = 0;
  virtual void emitVariableData(const Variable& variable) = 0;
  virtual void emitDwords(std::span<const uint32_t> words) = 0;
  /// Repeats `word` up to a multiple of `alignment` bytes, and then `count` more times.
  virtual void emitPadding(uint32_t word, uint64_t alignment, unsigned count) = 0;
  virtual void emitKernelHeader(const KernelHeader& header) = 0;
  /// Emits `descriptor`, defines its symbol, and gives a default-visibility kernel protected visibility.
  virtual void emitKernelDescriptor(const Function& kernel, const ProgramInfo& programInfo,
                                    const KernelDescriptor& descriptor) = 0;

  virtual void emitCommonSymbol(const Variable& variable) = 0;
  virtual void emitAlias(const Alias& alias) = 0;
  virtual void emitLineTable() = 0;

  /// Emits the notes and returns the complete output.
  virtual std::string finishOutput() = 0;
};

std::unique_ptr<Streamer> createElfStreamer(const Module& module, bool isLoadable);
std::unique_ptr<Streamer> createAsmStreamer(const Module& module);

}  // namespace riptide::object
