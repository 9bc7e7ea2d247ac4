// The back-end verifiers that --verify runs. Each throws InternalError on failure.
#pragma once

#include "analysis/uniformity.h"
#include "gcn/code.h"
#include "gcn/mir/function.h"

namespace riptide::gcn {

/// Checks that no uniform value has a divergent operand or is a phi at a divergent join, and that only an
/// Op::TemporalCopy is used outside its divergent loop.
void verifyUniformity(const ir::Function& function, const CfgInfo& cfgInfo, const UniformityInfo& uniformity);

/// Checks that each virtual register is defined before its uses, and that each SCC reader is glued to the SCC
/// definition.
void verifyMachineIr(const Function& function);

/// Executes `function` symbolically, and checks that on every path each use's register holds the latest value of
/// its virtual register.
void verifyAllocation(const Function& function, Bank bank, const Target& target);

/// Checks the exec-mask invariant (see verify_exec_mask.cpp) of `linear`. `logical` is a copy of the same function
/// from directly after VGPR allocation.
void verifyExecMask(const Function& logical, const Function& linear, const Target& target);

/// Checks that every instruction in `code` is legal on `target`.
void verifyCode(const Code& code, const Target& target);

}  // namespace riptide::gcn
