// Handles temporal divergence. A lane that has exited a divergent loop retains its VGPRs, but later iterations
// overwrite the SGPRs, which hold uniform values and lane masks. Each value used outside such a loop therefore gets
// an Op::TemporalCopy in its defining block. Selection lowers that to a VGPR copy or a lane-mask merge. No fold
// looks through a TemporalCopy.
#include "gcn/pre_isel/passes.h"

namespace riptide::gcn {

using namespace ir;

bool insertTemporalCopies(Builder& builder, const CfgInfo& cfgInfo, const UniformityInfo& uniformity) {
  if (!uniformity.hasDivergentLoops()) return false;
  Function& function = builder.getFunction();
  IdVector<Value, Value> copies(function.getValueCount());
  const auto getOrCreateCopy = [&](Value value, BlockId useBlock) {
    const BlockId defBlock = function[value].block;
    BlockId loop = uniformity.getDivergentLoop(defBlock);
    if (cfgInfo.loopContains(loop, useBlock)) return value;
    if (!copies[value]) {
      builder.setBlock(defBlock);
      function.inheritSourceId(value);
      copies[value] =
          builder.appendInst(Op::TemporalCopy, function[value].type, {&value, 1}, loop, flag::kDivergent);
    }
    // The immediate is the outermost loop that the value is live out of; a mask's live range starts in its
    // preheader.
    while (!cfgInfo.loopContains(cfgInfo.getParentLoop(loop), useBlock)) loop = cfgInfo.getParentLoop(loop);
    function[copies[value]].imm = std::min<uint64_t>(function[copies[value]].imm, loop);
    return copies[value];
  };
  const auto rewriteOperands = [&](Value user, BlockId block) {
    for (unsigned i = 0; i < function[user].operandCount; ++i) {
      const Value operand = getOrCreateCopy(function.getOperand(user, i), block);
      function.getOperands(user)[i] = operand;
    }
  };
  for (BlockId id = 0; id < function.cfg.size(); ++id) {
    Block& block = function.blocks[id];
    for (Value phi : block.phis) rewriteOperands(phi, id);
    for (Value value : block.insts) rewriteOperands(value, id);
    block.condition = getOrCreateCopy(block.condition, id);
  }
  return function.getValueCount() > copies.size();
}

}  // namespace riptide::gcn
