// The disassembler for code objects.
#pragma once

#include <string>

#include "sim/loader/code_object.h"

namespace riptide::sim {

/// Returns the executable sections in llvm-mc syntax, with each instruction's offset and encoding in a comment.
/// Relocations are already applied. Bytes that do not decode are printed as data directives.
std::string disassembleObject(const CodeObject& object);

}  // namespace riptide::sim
