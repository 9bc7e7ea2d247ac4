// The meaning of a preloaded value depends on the function that finally contains its use: a kernel computes some
// from others, and a shader lacks most of them.
#pragma once

#include "ir/builder.h"

namespace riptide::ir {

/// Returns the value of `kind` in the builder's function, which may take an instruction. In a function that may be
/// inlined this is always the Input, which the inliner or the calling-convention pass resolves later.
Value resolvePreloadedValue(Builder& builder, PreloadedValue kind);

}  // namespace riptide::ir
