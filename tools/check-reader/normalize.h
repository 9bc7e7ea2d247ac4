// Removes from a dump the differences that LLVM's reader causes by rewriting its input.
#pragma once

#include "frontend/module_reader.h"

namespace riptide::check_reader {

/// Reads every body, and returns the dump. Changes the module, which must not be compiled afterwards.
std::string printNormalizedModule(frontend::ModuleReader& reader);

}  // namespace riptide::check_reader
