// Measures the CPU time to read and validate every function body, for Riptide and for LLVM.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>

namespace riptide::check_reader {

/// Prints a row for bitcode and one for text. A bitcode file also counts as text, in the form that LLVM prints. An
/// input that either side rejects is skipped.
void runBenchmark(llvm::ArrayRef<std::string> paths);

}  // namespace riptide::check_reader
