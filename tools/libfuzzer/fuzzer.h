// Common fuzzer harness. Each fuzzer defines `fuzzOneInput`, which may reject its input only by throwing Error.
#pragma once

#include <cstdint>
#include <string_view>

#include "support/error.h"
#include "target/target.h"

namespace riptide {

void fuzzOneInput(std::string_view input);

/// Removes the first byte of `input`, and returns the target that it selects.
inline Target consumeTarget(std::string_view& input) {
  const unsigned selector = input.empty() ? 0 : uint8_t(input[0]);
  input.remove_prefix(input.empty() ? 0 : 1);
  static constexpr std::string_view kProcessors[] = {"gfx600",  "gfx700",  "gfx803",  "gfx900",
                                                     "gfx908",  "gfx90a",  "gfx950",  "gfx1010",
                                                     "gfx1030", "gfx1100", "gfx1150", "gfx1200"};
  return makeTarget("amdgcn-amd-amdhsa", kProcessors[selector % std::size(kProcessors)], "");
}

}  // namespace riptide

// NOLINTNEXTLINE(misc-definitions-in-headers, readability-identifier-naming): each program is one file
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    riptide::fuzzOneInput({reinterpret_cast<const char*>(data), size});
  } catch (const riptide::InternalError&) {
    throw;
  } catch (const riptide::Error&) {
    return 0;
  }
  return 0;
}
