// Runs LLVM's verifier, and decides whether its errors concern only rules that no pass relies on.
#pragma once

#include <string>

namespace llvm {
class Module;
}

namespace riptide::check_reader {

/// Returns the verifier's report, which is empty for a valid module. Like llc, tolerates invalid debug information.
std::string findVerifierErrors(const llvm::Module& module);

/// Removes from the invalid `module` what no pass relies on, one class at a time, and returns the description of
/// the class whose removal makes it valid. Returns null if none does. An error therefore cannot hide another.
const char* repairModule(llvm::Module& module);

}  // namespace riptide::check_reader
