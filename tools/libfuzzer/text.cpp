// Fuzzes the compiler with textual LLVM IR.
#include "compile_ir.h"
#include "frontend/bitcode/decode_bitcode.h"

void riptide::fuzzOneInput(std::string_view input) {
  if (!input.empty() && !source::isBitcode(input)) compileIr(input);
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize, unsigned seed) {
  std::minstd_rand random(seed);
  return riptide::mutateSelector(data, size, random) ? size : LLVMFuzzerMutate(data, size, maxSize);
}
