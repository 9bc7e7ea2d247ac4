// Uniformity analysis: determines which values are equal in all active lanes.
//
// A value is divergent if its opcode is a source of divergence, if an operand is divergent, if it is a phi at a
// divergent join, or if it uses a value defined in a loop with a divergent exit (temporal divergence). The last two
// conditions are derived from PartialLinearization.
#pragma once

#include "analysis/cfg_info.h"
#include "ir/function.h"

namespace riptide {

class UniformityInfo {
 public:
  UniformityInfo() = default;
  /// Sets or clears flag::kDivergent on every value.
  UniformityInfo(ir::Function& function, const CfgInfo& cfgInfo);

  bool hasDivergentBranch(BlockId block) const { return blocks_[block].divergentBranch; }
  /// Returns whether the edge from `block` to its single successor enters a divergent join: other lanes may already
  /// be deferred at that successor.
  bool entersDivergentJoin(BlockId block) const { return blocks_[block].entersDivergentJoin; }
  /// Returns whether every lane that entered the function is active whenever the wave executes `block`.
  bool hasAllLanes(BlockId block) const { return blocks_[block].hasAllLanes; }
  /// Returns the innermost loop containing `block` that has a divergent exit, or kNoBlock.
  BlockId getDivergentLoop(BlockId block) const { return blocks_[block].divergentLoop; }
  bool isDivergentAt(const ir::Inst& value, BlockId userBlock, const CfgInfo& cfgInfo) const {
    return value.isDivergent() ||
           (hasDivergentLoops_ && !cfgInfo.loopContains(getDivergentLoop(value.block), userBlock));
  }
  bool hasDivergentLoops() const { return hasDivergentLoops_; }

 private:
  friend class UniformitySolver;

  struct BlockInfo {
    BlockId divergentLoop = kNoBlock;
    bool divergentBranch = false;
    bool divergentJoin = false;
    bool entersDivergentJoin = false;
    bool hasAllLanes = false;
  };

  std::vector<BlockInfo> blocks_;
  bool hasDivergentLoops_ = false;
};

}  // namespace riptide
