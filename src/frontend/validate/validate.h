// Checks every rule of LLVM IR that the importer and the later passes rely on. Both functions throw InvalidIr.
#pragma once

#include "frontend/source/body.h"

namespace riptide::source {

void validateModule(const SourceModule& module);

/// `body` must be finished.
void validateBody(const Body& body);

}  // namespace riptide::source
