// A loaded code object for R600 to Cayman.
//
// This directory shares no encoding tables with the compiler: no reference assembler exists for these processors,
// so the simulator serves as an independent check of the encoder.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "target/target.h"

namespace riptide::sim::r600 {

struct EntryPoint {
  std::string name;
  uint32_t address = 0;  // offset in .text
  uint32_t byteCount = 0;
  unsigned registerCount = 0;
  unsigned stackEntryCount = 0;
  uint32_t ldsBytes = 0;
  bool isGraphics = false;
};

struct Object {
  const Processor* processor = nullptr;
  std::vector<uint8_t> text;  // includes the constant tables
  std::vector<EntryPoint> entries;

  bool hasFeature(Feature feature) const { return processor->features.contains(feature); }
  const EntryPoint* findEntryPoint(std::string_view name) const;
};

/// Returns true if `file` is ELF32. GCN objects are always ELF64.
bool isR600Object(std::string_view file);

/// Parses `file`. Throws Error if it is malformed.
Object loadObject(std::string_view file);

}  // namespace riptide::sim::r600
