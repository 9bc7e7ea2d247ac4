// Differential testing: determines whether two compilations of a function behave identically.
#pragma once

#include "difftest/candidate.h"
#include "difftest/signatures.h"
#include "difftest/verdict.h"

namespace riptide::difftest {

Verdict compareFunction(const Signature& signature, Candidate& a, Candidate& b, const DiffOptions& options);

}  // namespace riptide::difftest
