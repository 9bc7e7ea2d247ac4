// One trial: runs a function from both objects on the same generated inputs.
#pragma once

#include <array>
#include <string>

#include "difftest/candidate.h"
#include "difftest/inputs.h"
#include "difftest/verdict.h"
#include "sim/exec/trace.h"

namespace riptide::difftest {

inline constexpr const char* kNoEffectsMessage = "nothing observable happened";
inline constexpr const char* kRaceMessage = "work-items race for memory";

/// Parameters shared by all trials of one function.
struct TestContext {
  const Signature& signature;
  std::array<Candidate*, 2> candidates;
  const DiffOptions& options;
};

struct TrialVerdict : Verdict {
  /// Set for a difference that an out-of-bounds access in the program could also cause, given two memory layouts.
  /// It is reported only if more trials show one than match.
  bool isWeak = false;
};

struct TrialResult {
  TrialVerdict verdict;
  InputGenerator inputs;
  // The remaining fields describe the run of the first object.
  sim::Trace trace;
  uint64_t instCount;
  uint64_t cost;  // in instruction equivalents
  bool hasTimedOut;
};

/// Runs one trial. `name` prefixes the report of a difference. A run times out after `maxInstCount` instructions,
/// but if the other object terminates, not before the limit in `context.options`.
TrialResult compareTrial(const TestContext& context, const InputParameters& parameters, std::string name,
                         uint64_t maxInstCount);

}  // namespace riptide::difftest
