// Decodes the module block: everything but the function bodies and the metadata nodes, which it only locates.
#pragma once

#include "frontend/bitcode/module_tables.h"

namespace riptide::source::bitcode {

/// `stringTable` has the names of the globals, since LLVM 5.
void decodeModuleBlock(const BlockExtent& extent, llvm::StringRef stringTable, ModuleTables& tables,
                       SourceModule& module);

}  // namespace riptide::source::bitcode
