// The allocator of a SourceModule or a Body. Its objects are never destroyed, so they own no memory.
#pragma once

#include "llvm/Support/Allocator.h"

namespace riptide::source {

/// Slabs start at 16 KiB and double at every fourth. Trades unused memory in a small body for calls of malloc.
using Arena = llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, 16384, 16384, 4>;

}  // namespace riptide::source
