// Entry points of instruction selection.
#pragma once

#include "analysis/uniformity.h"
#include "analysis/use_counts.h"
#include "gcn/mir/function.h"
#include "ir/builder.h"

namespace riptide::gcn {

/// Replaces `function` with the machine IR for the function of `source`. Both have the same CFG.
void selectInstructions(Function& function, const ir::Builder& source, const CfgInfo& cfgInfo,
                        const UniformityInfo& uniformity, const UseCounts& uses);

/// Removes instructions that have no side effect and no used result.
void eliminateDeadCode(Function& function);

}  // namespace riptide::gcn
