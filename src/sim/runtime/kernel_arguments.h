// The memory that the runtime prepares for a kernel: the kernarg segment, the dispatch packet and the queue.
#pragma once

#include "sim/memory/memory.h"
#include "sim/runtime/dispatch.h"

namespace riptide::sim {

/// Maps the kernarg segment, with the explicit and the hidden arguments.
void mapArguments(Memory& memory, const Kernel& kernel, const Dispatch& dispatch);
/// Maps the dispatch packet and the queue.
void mapRuntimeStructures(Memory& memory, const Grid& grid, uint32_t ldsBytes, uint32_t scratchBytes);
/// Returns the complete implicit-argument block of code object versions 5 and 6.
std::vector<uint8_t> buildHiddenArgumentBlock(const Dispatch& dispatch);

}  // namespace riptide::sim
