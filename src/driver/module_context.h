// The state that the functions of one module share while they are compiled.
#pragma once

#include <optional>
#include <vector>

#include "driver/compile.h"
#include "frontend/import/body/function_import.h"
#include "gcn/frame/resource_usage.h"
#include "gcn/frame/saved_registers.h"
#include "optimize/inliner.h"

namespace riptide::driver {

/// The arrays are indexed like `output.functions`. Threads need no lock for them: a function writes only its own
/// element, and reads another's only if the driver has compiled that function before starting this one.
struct ModuleContext {
  const Options& options;
  object::Module& output;
  const import::FunctionImporter* importer = nullptr;  // null if the input is not LLVM IR

  std::vector<bool> isIpraCandidate = std::vector<bool>(output.functions.size());
  std::vector<bool> isInlined = std::vector<bool>(output.functions.size());
  /// For each IPRA candidate that has been compiled, the VGPRs that a call of it preserves.
  std::vector<std::optional<gcn::RegisterSet>> preservedVgprs{output.functions.size()};
  std::vector<gcn::CallInfo> calls{output.functions.size()};
  /// Empty if no function is inlined.
  std::vector<optimize::InlinableBody> inlinableBodies{llvm::is_contained(isInlined, true) ? isInlined.size() : 0};
  std::vector<import::SourceMap> inlinableSourceMaps{inlinableBodies.size()};

  /// Returns the VGPRs that `calleeSymbol` preserves if it is an IPRA candidate. A definition's symbol index equals
  /// its function index.
  std::optional<gcn::RegisterSet> findPreservedVgprs(uint32_t calleeSymbol) const {
    return calleeSymbol < preservedVgprs.size() ? preservedVgprs[calleeSymbol] : std::nullopt;
  }
};

}  // namespace riptide::driver
