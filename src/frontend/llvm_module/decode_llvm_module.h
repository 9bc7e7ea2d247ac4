// The adaptor for a caller that holds an llvm::Module. It is the only part of the compiler that includes LLVM's IR.
#pragma once

#include "frontend/source/source_module.h"

namespace llvm {
class Module;
}

namespace riptide::source {

/// Decodes the module level, and sets `module.decoder`. `llvmModule` must outlive `module`, and must not change
/// meanwhile. Materialises its functions. Throws InvalidIr.
void decodeLlvmModule(llvm::Module& llvmModule, SourceModule& module);

}  // namespace riptide::source
