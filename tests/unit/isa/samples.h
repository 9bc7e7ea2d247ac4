// Generates sample instructions from the ISA tables, for tests that cover every operation.
#pragma once

#include <vector>

#include "isa/inst.h"

namespace riptide::isa::testing {

/// Returns an instance of `op` in `form` with default register operands.
Inst makeBaselineInst(Op op, Form form, const Target& target);

/// Returns copies of `baseline`, each with one operand, modifier or field changed. Many are illegal.
std::vector<Inst> generateMutations(const Inst& baseline, const Target& target);

}  // namespace riptide::isa::testing
