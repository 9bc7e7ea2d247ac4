// The rules that concern only an operation and its operands, and so apply to instructions and constant expressions.
#pragma once

#include "frontend/source/value_pool.h"

namespace riptide::source {

/// Returns whether a value of `type` can be selected, stored in a global or passed to an ordinary function.
inline bool isDataType(const Type& type) {
  using enum TypeKind;
  return !isOneOf<Void, Label, Metadata, Token, Function>(type.kind);
}

/// Returns whether `type` is an integer type other than a byte type, which has no arithmetic.
inline bool isArithmeticInteger(const Type& type) { return type.isInteger() && !type.isByte; }

/// Throws InvalidIr if `value` is inline assembly or an intrinsic, neither of which has an address.
void checkHasAddress(const Value& value);

/// Does not check calls, nor the rules that concern the function or its CFG.
void validateOperationTypes(const Operation& operation);

/// Checks every constant expression of `pool`.
void validateExpressions(const ValuePool& pool);

}  // namespace riptide::source
