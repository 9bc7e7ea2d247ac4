// Writes a compiled module as an ELF file or as assembly text.
#pragma once

#include <string>

#include "object/module.h"

namespace riptide::object {

/// Returns the ELF file or the assembly text; an empty string for `OutputKind::Null`. Throws Error if a kernel
/// exceeds the processor's LDS, scratch or register limits.
std::string writeModule(const Module& module, OutputKind kind);

}  // namespace riptide::object
