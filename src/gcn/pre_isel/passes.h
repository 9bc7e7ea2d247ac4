// The IR passes that run immediately before instruction selection.
#pragma once

#include "analysis/uniformity.h"
#include "analysis/use_counts.h"
#include "ir/builder.h"

namespace riptide::gcn {

/// Wraps each instruction that has a divergent value in an SGPR-only operand in a waterfall loop. Returns true if
/// any loop was added, which invalidates the block order.
bool addWaterfallLoops(ir::Builder& builder, const CfgInfo& cfgInfo, const UniformityInfo& uniformity);

/// Rewrites each use of a value outside its defining divergent loop to use an Op::TemporalCopy. Returns true if
/// there was such a use.
bool insertTemporalCopies(ir::Builder& builder, const CfgInfo& cfgInfo, const UniformityInfo& uniformity);

/// Assigns each value to a register bank by setting flag::kVector and flag::kAccumulator.
void selectRegisterBanks(ir::Function& function, const Target& target);

/// Fuses operations into compound target instructions. Sets `uses` to 0 for the values that become dead.
void combineInstructions(ir::Builder& builder, const CfgInfo& cfgInfo, UseCounts& uses);

}  // namespace riptide::gcn
