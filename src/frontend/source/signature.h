// Compares function types with the signatures of intrinsics, whose syntax intrinsics.def defines.
#pragma once

#include "frontend/source/type.h"

namespace riptide::source {

bool matchesSignature(const Type& functionType, llvm::StringRef signature);

/// Returns a mask with bit i set if argument i must be a constant.
uint32_t getImmediateArgumentMask(llvm::StringRef signature);

}  // namespace riptide::source
