// Converts the initialisers of global variables to bytes and relocations.
#pragma once

#include <llvm/ADT/APInt.h>

#include "frontend/source/body.h"
#include "object/module.h"

namespace riptide::import {

class ModuleImporter;

/// The maximum file size of one variable. Zero-filled data in .bss does not count.
inline constexpr uint64_t kMaxStoredBytes = 1 << 30;

/// A constant `offset`, added to the address of `base` unless `base` is null.
struct SymbolicValue {
  const source::Global* base = nullptr;
  llvm::APInt offset;
};

/// Evaluates the scalar `constant`. Throws Unsupported for an expression that no relocation can represent.
SymbolicValue evaluateConstant(const source::Value& constant);

/// Fills in `variable.bytes` and `variable.relocations`. `variable.size` must already be set.
void importInitializer(const source::Global& global, const ModuleImporter& symbols, object::Variable& variable);

/// Returns the variable or function that the constant `pointer` points into, through any aliases, and whether it
/// points to the start.
std::pair<const source::Global*, bool> findBaseObject(const source::Value& pointer);

/// Returns the function whose start `callee` addresses, or null.
const source::Function* findCalleeThroughAliases(const source::Value& callee);

}  // namespace riptide::import
