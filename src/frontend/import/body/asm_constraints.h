// Parses the constraint string of inline assembly. The validator has checked the number and order of its elements.
#pragma once

#include "frontend/source/value.h"

namespace riptide::import {

/// One element of the comma-separated constraint string.
struct AsmConstraint {
  enum class Kind : uint8_t { Output, Input, Clobber };

  Kind kind = Kind::Input;
  bool isEarlyClobber = false;
  /// The alternatives, such as `v`, `DA` or `{s[0:1]}`; at least one. A number is the index of the tied output.
  llvm::SmallVector<llvm::StringRef, 2> codes;
};

/// Returns one output for each result of `call`, one input for each argument, and then the clobbers.
llvm::SmallVector<AsmConstraint, 8> parseAsmConstraints(const source::Operation& call);

}  // namespace riptide::import
