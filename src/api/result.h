// Shared by the library's entry points: option conversion, result storage and the exception boundary.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "driver/compile.h"
#include "riptide/riptide.h"

namespace riptide::api {

/// Owns the storage that the fields of a riptide_result point to.
struct ResultData {
  riptide_status status = RIPTIDE_OK;
  std::string message;
  std::string data;
  std::string report;
  std::vector<riptide_function> functions;
  std::vector<std::string> functionNames;  // parallel to `functions`
};

/// Converts `options`. Throws Error for an invalid `format` or unknown `flags`.
driver::Options makeDriverOptions(const riptide_options& options);

ResultData makeResultData(driver::Output output, const riptide_options& options);

/// Runs `callback`, and converts its return value or exception to a riptide_result.
riptide_result* runApiCall(llvm::function_ref<ResultData()> callback) noexcept;

}  // namespace riptide::api
