// The IR verifier, enabled by --verify. Each function throws InternalError on failure.
#pragma once

#include "analysis/cfg_info.h"
#include "ir/function.h"
#include "target/target.h"

namespace riptide {

/// Verifies that the predecessor and successor lists agree, and that the loops are in canonical form.
void verifyBlockOrder(const Cfg& cfg, const CfgInfo& cfgInfo);

/// Verifies the alias scopes, and the operands and fields of the abstract operations. Takes any CFG.
void verifyAbstractOperations(const ir::Function& function, const Target& target);

/// Verifies canonical block order, the absence of critical edges and abstract operations, SSA dominance and operand
/// types.
void verifyFunction(const ir::Function& function, const CfgInfo& cfgInfo);

}  // namespace riptide
