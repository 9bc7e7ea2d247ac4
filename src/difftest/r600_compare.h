// Differential testing for Evergreen and Cayman.
#pragma once

#include "difftest/signatures.h"
#include "difftest/verdict.h"
#include "sim/r600/object.h"

namespace riptide::difftest {

/// Compares a kernel or graphics shader in objects `a` and `b` by differential execution.
Verdict compareFunction(const Signature& signature, const sim::r600::Object& a, const sim::r600::Object& b,
                        const DiffOptions& options);

}  // namespace riptide::difftest
