// Lowers abstract arguments, calls and returns with llc's calling conventions. A kernel has no abstract arguments:
// it loads them from its argument segment.
#pragma once

#include "ir/builder.h"

namespace riptide::lower {

/// Also resolves the preloaded values of a function that may be inlined. Takes any CFG.
void lowerCallingConvention(ir::Builder& builder);

}  // namespace riptide::lower
