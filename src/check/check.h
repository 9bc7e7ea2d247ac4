// Static checker for machine code: wait counts, hazards, and the register counts in kernel descriptors.
//
// The rules are deliberately implemented independently of the compiler's, so that each validates the other.
#pragma once

#include <cstdint>
#include <vector>

#include "check/function.h"
#include "sim/loader/code_object.h"

namespace riptide::check {

struct Report {
  std::vector<Finding> findings;  // sorted by address
  size_t functionCount = 0;
  size_t instructionCount = 0;
};

/// Checks every path of every function in `object`. A function without a descriptor uses the wave size of
/// `object.target`.
Report checkCodeObject(const sim::CodeObject& object);

}  // namespace riptide::check
