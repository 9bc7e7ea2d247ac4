// Decodes a block of constants, of the module or of a function.
#pragma once

#include "frontend/bitcode/value_list.h"

namespace riptide::source::bitcode {

/// Appends the constants to `values`, and allocates them in `pool`.
void decodeConstantBlock(BlockCursor& cursor, const TypeList& types, ValueList& values, ValuePool& pool);

}  // namespace riptide::source::bitcode
