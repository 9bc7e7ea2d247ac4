// Serialises one function's section of the --explain report.
#pragma once

#include "explain/report_input.h"

namespace riptide::explain {

/// Returns the JSON that page/model.js reads. Does not modify `module`, so it is thread-safe across functions.
std::string serializeFunctionReport(const CompiledFunction& compiled, const object::Module& module,
                                    const object::Function& function);

}  // namespace riptide::explain
