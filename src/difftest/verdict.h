// The options and the result of a differential test.
#pragma once

#include <cstdint>
#include <string>

namespace riptide::difftest {

struct DiffOptions {
  uint64_t firstSeed = 0;
  /// If 0, runs at least one trial per input profile, and more while the cost budget allows.
  unsigned trialCount = 0;
  uint64_t maxInstCount = 300'000;
  /// Wave size of non-kernel functions. If 0, it is derived from the module and the object.
  unsigned waveSize = 0;
};

struct Verdict {
  enum class Kind : uint8_t { Same, Different, Inconclusive };

  Kind kind = Kind::Inconclusive;
  std::string detail;
};

}  // namespace riptide::difftest
