// Simplifies an operation before the builder creates an instruction for it.
#pragma once

#include "ir/builder.h"

namespace riptide::ir {

/// Returns a simpler value equivalent to the operation, created with `builder` if necessary, or null if no rule
/// applies.
Value foldInst(Builder& builder, Op op, Type type, std::span<const Value> operands, uint64_t imm, InstFlags flags);

}  // namespace riptide::ir
