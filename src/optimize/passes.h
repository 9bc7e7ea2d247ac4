// The IR optimisation passes that both back ends share. driver/pipeline.cpp defines their order.
#pragma once

#include "analysis/cfg_info.h"
#include "ir/builder.h"
#include "optimize/dead_code_elimination.h"

namespace riptide::optimize {

/// Puts any CFG into canonical block order (analysis/cfg_info.h) and splits critical edges. The other passes
/// require this order.
void orderBlocks(ir::Builder& builder);

/// Removes the edges that are never taken. May leave blocks unreachable and unordered. Constant conditions are not
/// folded in an irreducible CFG.
void foldConstantBranches(ir::Builder& builder);

/// Gives every cycle a single entry block. The CFG must have no critical edges.
void fixIrreducibleCfg(ir::Builder& builder);

/// Promotes stack objects to SSA values where possible, and assigns frame offsets to the rest. Returns the frame
/// size in bytes.
uint32_t runSroa(ir::Builder& builder, const CfgInfo& cfgInfo);

/// Converts short branches without side effects to selects. Returns whether the blocks must be reordered.
bool runIfConversion(ir::Builder& builder);

/// Eliminates redundant pure instructions and hoists loop-invariant ones.
void runGvn(ir::Builder& builder, const CfgInfo& cfgInfo);

/// Merges adjacent loads, and adjacent stores, into wider accesses.
void vectorizeLoadsAndStores(ir::Builder& builder);

/// Sinks pure instructions towards their uses where that does not increase register pressure.
void sinkInstructions(ir::Function& function, const CfgInfo& cfgInfo, const UseCounts& useCounts);

}  // namespace riptide::optimize
