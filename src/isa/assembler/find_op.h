// Looks up an operation by its mnemonic.
#pragma once

#include <optional>
#include <string_view>

#include "isa/op.h"

namespace riptide::isa::syntax {

/// Returns the operation with mnemonic `text`. Prefers the ISA of `target`, then the newest older ISA, then any
/// ISA, so the result may be unavailable on `target`. `text` must be lower case, without an encoding suffix.
std::optional<Op> findOp(std::string_view text, const Target& target);

std::optional<Op> findDualOp(std::string_view text);

}  // namespace riptide::isa::syntax
