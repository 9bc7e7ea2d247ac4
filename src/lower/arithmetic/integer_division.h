// Expands integer division, for which the hardware has no instruction.
#pragma once

#include "ir/builder.h"

namespace riptide::lower {

/// Emits the replacement of `division`, a UDiv, SDiv, URem or SRem that the builder cannot fold, and returns it.
ir::Value expandIntegerDivision(ir::Builder& builder, ir::Value division);

}  // namespace riptide::lower
