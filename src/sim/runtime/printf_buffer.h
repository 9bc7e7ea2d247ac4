// Buffered printf: kernels append records to a buffer, which the runtime prints after the dispatch.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <span>
#include <string>

#include "sim/memory/memory.h"

namespace riptide::sim {

/// Maps an empty buffer at kPrintfBufferAddress.
void mapPrintfBuffer(Memory& memory);

/// Prints the records in the printf buffer. `formats` holds the amdhsa.printf metadata strings. Throws Fault for a
/// record that does not match them.
void printBufferedRecords(Memory& memory, std::span<const std::string> formats, llvm::raw_ostream& output,
                          llvm::raw_ostream& errorOutput);

}  // namespace riptide::sim
