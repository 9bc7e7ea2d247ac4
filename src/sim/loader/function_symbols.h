// The address range of each kernel, shader and function in a code object, and a decoder for each wave size.
#pragma once

#include <string_view>
#include <vector>

#include "isa/encoding/decoder.h"
#include "sim/loader/code_object.h"

namespace riptide::sim {

struct FunctionSymbol {
  std::string_view name;
  uint64_t start = 0;  // less than `entry` if a header precedes the code
  uint64_t entry = 0;
  uint64_t end = 0;  // clamped to the end of the section
  uint8_t waveSize = 64;
};

/// Returns the functions of `object` in address order. A function without a size extends to the start of the next
/// one.
std::vector<FunctionSymbol> listFunctionSymbols(const CodeObject& object);

/// Decoders for wave32 and wave64, since one object can contain kernels of both wave sizes.
class WaveDecoders {
 public:
  explicit WaveDecoders(const Target& target);

  const Target& getTarget(unsigned waveSize) const { return targets_[waveSize / 64]; }
  const isa::Decoder& getDecoder(unsigned waveSize) const { return decoders_[waveSize / 64]; }

 private:
  Target targets_[2];
  isa::Decoder decoders_[2];
};

}  // namespace riptide::sim
