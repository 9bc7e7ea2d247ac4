// The two sides of the comparison: Riptide's reader, and LLVM's reader and verifier followed by the adaptor.
#pragma once

#include <llvm/Support/MemoryBuffer.h>

#include <memory>
#include <string>

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace riptide::check_reader {

struct ReadResult {
  /// Why the input is rejected. For LLVM it is the reader's error and the line of text, or the verifier's report.
  std::string error;
  std::string harmlessReason;  // set if LLVM's verifier rejects only what no pass relies on
  /// The normalised dump. LLVM's side has one even if the verifier rejects the module, provided Riptide's validator
  /// does not.
  std::string dump;
  bool hasCrashed = false;  // or exceeded the limit on time or memory
};

using ReadFunction = ReadResult(llvm::MemoryBufferRef input);
ReadFunction readWithRiptide;
ReadFunction readWithLlvm;

ReadResult readInChildProcess(ReadFunction& read, llvm::MemoryBufferRef input);

std::unique_ptr<llvm::MemoryBuffer> readFile(const std::string& path);

/// Reads `input` as llc does, but keeps invalid debug information. Does not verify. Throws Error.
std::unique_ptr<llvm::Module> parseWithLlvm(llvm::MemoryBufferRef input, llvm::LLVMContext& context);

}  // namespace riptide::check_reader
