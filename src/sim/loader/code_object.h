// A loaded code object: sections at their load addresses with relocations applied, the symbols and the kernels.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/loader/kernel.h"
#include "target/target.h"

namespace riptide::sim {

struct Section {
  std::string name;
  uint64_t address = 0;
  std::vector<uint8_t> bytes;
  bool isWritable = false;
  bool isExecutable = false;

  bool contains(uint64_t queryAddress) const { return queryAddress - address < bytes.size(); }
};

struct Symbol {
  enum class Kind : uint8_t { Function, Data, Undefined };

  std::string name;
  Kind kind = Kind::Data;
  uint64_t address = 0;  // For an undefined symbol, an unmapped address derived from a hash of its name.
  uint64_t size = 0;
  std::optional<ShaderConfig> config;
};

inline constexpr uint64_t kDefaultLoadAddress = 0x7000'1000'0000;

struct CodeObject {
  /// `target.waveSize` is the first kernel's wave size, or the processor's default if there is no kernel. See also
  /// `Kernel::waveSize`.
  Target target;
  std::vector<Section> sections;  // SHF_ALLOC sections only
  std::vector<Symbol> symbols;
  std::vector<Kernel> kernels;

  const Symbol* findSymbol(std::string_view name) const;
  const Kernel* findKernel(std::string_view name) const;
  /// Returns the bytes from `address` to the end of its section, or an empty span if no section contains `address`.
  std::span<const uint8_t> getBytesAt(uint64_t address) const;
  /// Returns `address` as `symbol+0x10`, or as a hexadecimal number if no symbol covers it.
  std::string formatAddress(uint64_t address) const;
};

/// Loads a relocatable or linked object at `loadAddress`. Throws Error if `file` is malformed.
CodeObject loadCodeObject(std::string_view file, uint64_t loadAddress = kDefaultLoadAddress);

/// Returns the contents of the file at `path`. Throws Error if the file cannot be read.
std::string readFile(const std::string& path);

std::string formatHex(uint64_t value);

}  // namespace riptide::sim
