// The rules of function signatures, calling conventions and calls.
#pragma once

#include "frontend/source/body.h"

namespace riptide::source {

/// Checks the type, the attributes and the calling convention of a declaration or a definition.
void validateSignature(const Function& function);

/// Checks a call, an invoke or a callbr of `body`.
void validateCall(const Operation& call, const Body& body);

}  // namespace riptide::source
