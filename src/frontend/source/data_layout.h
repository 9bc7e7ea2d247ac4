// The sizes and alignments of types. As in llc, the target determines them, whatever layout the module names.
#pragma once

#include "frontend/source/arena.h"
#include "frontend/source/type.h"

namespace riptide::source {

/// The two layouts differ only in their pointers: on R600 all have 32 bits.
enum class DataLayout : uint8_t { Gcn, R600 };

/// Fills in the layout fields of `type`. Its subtypes must already have theirs.
void layOutType(Type& type, DataLayout dataLayout, Arena& arena);

}  // namespace riptide::source
