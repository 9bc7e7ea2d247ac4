// Decodes LLVM bitcode.
#pragma once

#include "frontend/source/source_module.h"

namespace riptide::source {

/// Returns whether `bytes` starts with the magic number of bitcode or of its wrapper.
bool isBitcode(llvm::StringRef bytes);

/// Decodes the module level, and sets `module.decoder`. `bytes` must outlive `module`. Throws InvalidIr.
void decodeBitcode(llvm::StringRef bytes, SourceModule& module);

}  // namespace riptide::source
