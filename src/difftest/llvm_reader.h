// Reads a module with LLVM's libraries, for the transformations that must print it again for LLVM's tools.
#pragma once

#include <memory>
#include <string>

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace riptide::difftest {

/// Reads and verifies the file at `path`. A non-empty `triple` replaces the module's. Throws Error.
std::unique_ptr<llvm::Module> readLlvmModule(const std::string& path, const std::string& triple,
                                             llvm::LLVMContext& context);

}  // namespace riptide::difftest
