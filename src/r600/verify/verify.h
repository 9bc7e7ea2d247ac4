// The verifiers of R600 machine IR that --verify runs. Each throws InternalError on failure.
#pragma once

#include "r600/function.h"

namespace riptide::r600 {

/// Checks code before scheduling: the control-flow markers are balanced, exactly the blocks that branch set the
/// predicate, and each use has a reaching definition.
void verifyMachineIr(const Function& function);

/// Checks that each block of `scheduled` computes the same values as in `unscheduled`, and accesses memory in an
/// equivalent order.
void verifyDependences(const Function& unscheduled, const Function& scheduled);

/// Checks the hardware constraints on the bundles and clauses of scheduled code.
void verifyClauses(const Function& function, const Target& target);

/// Executes `function` symbolically, and checks that on every path each use's hardware register holds the latest
/// value of its virtual register.
void verifyAllocation(const Function& function);

/// Checks that `stackEntryCount` entries of the control-flow stack suffice for the deepest nesting in `function`.
void verifyStackSize(const Function& function, const Target& target, unsigned stackEntryCount);

}  // namespace riptide::r600
