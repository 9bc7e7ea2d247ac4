#include "benchmark.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/Format.h>

#include <ctime>

#include "frontend/bitcode/decode_bitcode.h"
#include "frontend/module_reader.h"
#include "readers.h"

namespace riptide::check_reader {
namespace {

/// Each input counts with its fastest run. Trades the duration of the benchmark for less noise.
constexpr unsigned kRunCount = 3;

struct Totals {
  unsigned fileCount = 0;
  double megabytes = 0;
  double riptideSeconds = 0;
  double llvmSeconds = 0;
};

double measureSeconds(llvm::function_ref<void()> action) {
  std::clock_t fastest = std::numeric_limits<std::clock_t>::max();
  for (unsigned run = 0; run < kRunCount; ++run) {
    const std::clock_t start = std::clock();
    action();
    fastest = std::min(fastest, std::clock() - start);
  }
  return double(fastest) / CLOCKS_PER_SEC;
}

/// Each time includes the destruction of what was read.
void measureInput(llvm::MemoryBufferRef input, Totals& totals) {
  const double riptideSeconds = measureSeconds([&] {
    const frontend::ModuleReader reader(llvm::MemoryBuffer::getMemBuffer(input), {});
    for (const source::Function* function : reader.getModule().functions)
      if (function->isDefinition) reader.readBody(*function);
  });
  totals.llvmSeconds += measureSeconds([&] {
    llvm::LLVMContext context;
    if (llvm::verifyModule(*parseWithLlvm(input, context))) throw Error("LLVM's verifier rejects the module");
  });
  totals.riptideSeconds += riptideSeconds;
  totals.megabytes += double(input.getBufferSize()) / 1e6;
  ++totals.fileCount;
}

std::string disassembleBitcode(llvm::MemoryBufferRef input) {
  llvm::LLVMContext context;
  std::string text;
  llvm::raw_string_ostream(text) << *parseWithLlvm(input, context);
  return text;
}

}  // namespace

void runBenchmark(llvm::ArrayRef<std::string> paths) {
  Totals bitcode, text;
  for (const std::string& path : paths) {
    try {
      const std::unique_ptr<llvm::MemoryBuffer> input = readFile(path);
      if (source::isBitcode(input->getBuffer())) {
        measureInput(*input, bitcode);
        measureInput({disassembleBitcode(*input), path}, text);
      } else {
        measureInput(*input, text);
      }
    } catch (const Error& error) {
      llvm::errs() << "skipped " << path << ": " << llvm::StringRef(error.what()).split('\n').first << '\n';
    }
  }
  llvm::outs() << "format    files        MB  Riptide ms     LLVM ms  speed-up\n";
  for (const auto& [name, totals] : {std::pair("bitcode", bitcode), std::pair("text", text)})
    if (totals.fileCount != 0)
      llvm::outs() << llvm::format("%-8s %6u %9.2f %11.1f %11.1f %9.2f\n", name, totals.fileCount, totals.megabytes,
                                   1e3 * totals.riptideSeconds, 1e3 * totals.llvmSeconds,
                                   totals.llvmSeconds / totals.riptideSeconds);
}

}  // namespace riptide::check_reader
