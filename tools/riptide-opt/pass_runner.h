// Runs the passes that riptide-opt's command line names on one function.
#pragma once

#include <string>
#include <vector>

#include "driver/pass.h"

namespace riptide::opt {

struct PassSelection {
  /// The last pass of the default pipeline to run, or empty to run none. `kAllPasses` runs the whole pipeline.
  std::string stopAfter;
  /// The passes to run after that, regardless of the optimisation level.
  std::vector<std::string> passes;
  /// After each pass, replaces the function by the result of parsing its text.
  bool roundTrips = false;
};

inline constexpr std::string_view kAllPasses = "all";

/// Throws Error if a pass does not accept the function's stage.
void runSelectedPasses(const PassSelection& selection, driver::FunctionContext& context);

/// Returns the first line of `actual` that differs from `expected`, with its counterpart.
std::string describeDifference(llvm::StringRef expected, llvm::StringRef actual);

}  // namespace riptide::opt
