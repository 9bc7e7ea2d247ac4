// The IR lowering passes. The driver's pipeline defines their order.
#pragma once

#include "analysis/cfg_info.h"
#include "analysis/uniformity.h"
#include "ir/builder.h"

namespace riptide::lower {

/// Records the address space, underlying object and invariance of each pointer in the memory operands that use it.
/// Takes any CFG, and leaves the operations abstract.
void inferPointers(ir::Builder& builder);

/// Replaces the operations for which ir::isAbstractOperation holds, and splits loads and stores into legal ones.
/// Takes any CFG, and skips its unreachable blocks. If it throws Unsupported, the function's current source id is
/// that of the rejected instruction.
void lowerAbstractOperations(ir::Builder& builder);

/// Lowers tail calls to jumps. `mayJumpTo` returns whether a callee preserves this function's callee-saved
/// registers. Returns whether the blocks must be reordered.
bool lowerTailCalls(ir::Builder& builder, const CfgInfo& cfgInfo, const UniformityInfo& uniformity,
                    llvm::function_ref<bool(uint32_t callee)> mayJumpTo);

/// Rewrites addresses as base + per-lane offset + constant, and marks the loads that may use the scalar cache.
void formAddressingModes(ir::Builder& builder, const CfgInfo& cfgInfo);

/// Replaces each Op::Freeze with its operand. Must run after the passes that rely on poison-generating flags.
void eliminateFreezes(ir::Builder& builder);

}  // namespace riptide::lower
