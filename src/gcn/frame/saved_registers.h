// Call-clobbered and callee-saved register sets.
#pragma once

#include "gcn/mir/function.h"

namespace riptide::gcn {

/// Returns the callee-saved registers of `bank` in the default calling convention.
RegisterSet getCalleeSavedRegisters(Bank bank);

/// Returns the registers that every callee of `function` preserves. For a leaf function, returns those that it must
/// preserve itself.
RegisterSet getCallPreservedRegisters(const Function& function, Bank bank);

/// Returns the VGPRs in `allocatable` that suit a value that is live across the calls of `function`: those that all
/// calls preserve, except for calls that clobber nearly every VGPR. Values are spilled around those anyway.
RegisterSet findUsuallyPreservedVgprs(const Function& function, RegisterSet allocatable);

RegisterSet getPrologueSavedRegisters(const Function& function, Bank bank, RegisterSet written);

/// Returns the registers of `bank` that `inst` clobbers if it is a call or inline assembly.
RegisterSet getClobberedRegisters(const Function& function, const Inst& inst, Bank bank);

/// Returns the call-preserved VGPR mask of an IPRA candidate that writes `written`.
RegisterSet computePreservedVgprs(const Function& function, RegisterSet written);

}  // namespace riptide::gcn
