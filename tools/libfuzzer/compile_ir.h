// Shared by the fuzzers of LLVM IR, which compile each input to an object.
//
// The last byte of the input selects the options. It remains part of the input, where it is the end of a comment or
// of the string table, so every input is also a file that the `riptide` command reads in the same way.
//   bits 0-3  an index into kProcessors; the environment variable RIPTIDE_FUZZ_CPU overrides it
//   bits 4-5  an index into kFallbackTriples
//   bit 6     -O0
//   bit 7     +wavefrontsize64
#pragma once

#include <cstdlib>
#include <random>

#include "driver/compile.h"
#include "fuzzer.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's own mutator
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t maxSize);

namespace riptide {

inline driver::Options selectOptions(uint8_t selector) {
  static constexpr const char* kProcessors[16] = {"gfx942",  "gfx600", "gfx700",  "gfx803",  "gfx900",  "gfx908",
                                                  "gfx90a",  "gfx950", "gfx1010", "gfx1030", "gfx1100", "gfx1150",
                                                  "gfx1200", "rv770",  "cypress", "cayman"};
  static constexpr const char* kFallbackTriples[4] = {"amdgcn-amd-amdhsa", "amdgcn-amd-amdpal",
                                                      "amdgcn-mesa-mesa3d", "amdgcn--"};
  static const char* const kCpuOverride = std::getenv("RIPTIDE_FUZZ_CPU");
  driver::Options options;
  options.cpu = kCpuOverride != nullptr ? kCpuOverride : kProcessors[selector & 15];
  options.input.fallbackTriple = kFallbackTriples[selector >> 4 & 3];
  if ((selector & 64) != 0) options.optLevel = 0;
  if (!options.cpu.starts_with("gfx"))
    options.input.triple = "r600--";
  else if ((selector & 128) != 0)
    options.attributes = "+wavefrontsize64";
  options.outputKind = object::OutputKind::Object;
  options.verify = true;
  options.threads = 1;
  return options;
}

/// `input` must not be empty.
inline void compileIr(std::string_view input) { driver::compile(input, "<input>", selectOptions(input.back())); }

/// Occasionally replaces the last byte of `data`, and returns whether it did.
inline bool mutateSelector(uint8_t* data, size_t size, std::minstd_rand& random) {
  /// Trades coverage of the targets for mutations of the program.
  constexpr unsigned kMutationsPerSelectorChange = 16;
  if (size == 0 || random() % kMutationsPerSelectorChange != 0) return false;
  data[size - 1] = uint8_t(random());
  return true;
}

}  // namespace riptide
