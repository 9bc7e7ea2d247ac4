// Decodes textual LLVM IR.
#pragma once

#include "frontend/source/source_module.h"

namespace riptide::source {

/// Decodes the module level, and sets `module.decoder`. `input` must outlive `module`, and be followed by a NUL.
/// Throws InvalidIr.
void decodeText(llvm::StringRef input, SourceModule& module);

}  // namespace riptide::source
