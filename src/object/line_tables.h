// Emits DWARF 4 line information: one compile unit, with its address ranges and a line table.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "object/module.h"

namespace riptide::object {

/// Adds the debug sections as variables, with the labels that they refer to, if any function has line information.
/// .debug_line stays empty: the assembler generates it from `.loc` directives, and object output needs the final
/// function offsets.
void addDebugSections(Module& module);

/// Returns the contents of `Module::lineTable`. `getLabelOffset` returns the offset of a label in its section.
Variable encodeLineTable(const Module& module, llvm::function_ref<uint64_t(SymbolId)> getLabelOffset);

}  // namespace riptide::object
