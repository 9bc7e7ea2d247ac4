// The rules of calls of intrinsics. As in LLVM 22, an intrinsic that is never called may have any declaration.
#pragma once

#include "frontend/source/body.h"

namespace riptide::source {

/// The arguments of `call` must have the parameter types of `callee`. Accepts any call of an unknown intrinsic,
/// which the importer rejects.
void validateIntrinsicCall(const Operation& call, const Function& callee, const Body& body);

}  // namespace riptide::source
