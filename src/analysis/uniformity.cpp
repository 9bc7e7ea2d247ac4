// An optimistic fixed-point iteration: all values start uniform, and each iteration visits the blocks in order.
// Only back edges can carry information that an iteration misses, so another is needed only if a loop-header phi or
// the linearisation changed. No use lists are required.
#include "analysis/uniformity.h"

#include <utility>

#include "analysis/partial_linearization.h"

namespace riptide {

using namespace ir;

class UniformitySolver {
 public:
  UniformitySolver(UniformityInfo& result, Function& function, const CfgInfo& cfgInfo)
      : result_(result), function_(function), cfgInfo_(cfgInfo), linearization_(function.cfg, cfgInfo) {}

  void solveToFixedPoint() {
    for (Inst& inst : function_.insts)
      if (inst.op != Op::Input) inst.flags &= ~flag::kDivergent;
    for (unsigned iteration = 0; !linearization_.hasConverged() || changed_; ++iteration) {
      linearization_.startIteration();
      changed_ = false;
      // A chain of header phis may propagate divergence by only one phi per iteration. Marking all of them
      // divergent is conservative.
      assumeDivergentHeaders_ = iteration >= kMaxIterationCount;
      for (BlockId block = 0; block < function_.cfg.size(); ++block) visitBlock(block);
    }
  }

 private:
  /// The number of iterations after which all loop-header phis are assumed divergent. Trades precision for compile
  /// time.
  static constexpr unsigned kMaxIterationCount = 20;

  bool isDivergentAt(Value value, BlockId userBlock) const {
    return result_.isDivergentAt(function_[value], userBlock, cfgInfo_);
  }

  [[gnu::always_inline]] bool isDivergent(Value value, BlockId block) const {
    const Inst& inst = function_[value];
    if (hasTrait(inst.op, trait::Uniform) || (inst.flags & flag::kAlwaysUniform)) return false;
    if (hasTrait(inst.op, trait::Divergent) || (inst.flags & flag::kAlwaysDivergent)) return true;
    if (inst.op == Op::Load) {
      const AddressSpace space = function_.getMemoryOperand(value).space;
      if (space == AddressSpace::Private || space == AddressSpace::Flat) return true;  // private memory is per lane
    }
    for (Value operand : function_.getOperands(value))
      if (isDivergentAt(operand, block)) return true;
    return false;
  }

  /// Returns whether a phi became divergent.
  bool visitPhis(BlockId block) {
    const bool isDivergentJoin =
        result_.blocks_[block].divergentJoin || (assumeDivergentHeaders_ && cfgInfo_.isHeader(block));
    bool changed = false;
    for (Value phi : function_.blocks[block].phis) {
      if (function_[phi].isDivergent() || !(isDivergentJoin || isDivergent(phi, block))) continue;
      function_[phi].flags |= flag::kDivergent;
      changed = true;
    }
    return changed;
  }

  void visitBlock(BlockId block) {
    visitPhis(block);
    for (Value value : function_.blocks[block].insts)
      if (!function_[value].isDivergent() && isDivergent(value, block)) function_[value].flags |= flag::kDivergent;

    UniformityInfo::BlockInfo& blockInfo = result_.blocks_[block];
    const Value condition = function_.blocks[block].condition;
    blockInfo.divergentBranch = condition && isDivergentAt(condition, block);
    linearization_.visitBlock(block, blockInfo.divergentBranch);
    blockInfo.hasAllLanes = linearization_.getFirstDeferred(block) == kNoBlock;
    if (cfgInfo_.isLatch(block)) {
      const BlockId header = cfgInfo_.getLoop(block);
      if (linearization_.isDivergentLoop(header) && result_.getDivergentLoop(header) != header)
        markDivergentLoop(header);
      changed_ |= visitPhis(header);
    } else if (const auto& succs = function_.cfg[block].succs; succs.size() == 1) {
      blockInfo.entersDivergentJoin |= linearization_.isDeferred(succs[0], block);
      result_.blocks_[succs[0]].divergentJoin |= blockInfo.entersDivergentJoin;
    }
  }

  void markDivergentLoop(BlockId header) {
    result_.hasDivergentLoops_ = true;
    for (BlockId block = header; block <= cfgInfo_.getLatch(header); ++block) {
      BlockId& loop = result_.blocks_[block].divergentLoop;
      if (loop == kNoBlock || loop < header)
        loop = header;
      else
        block = cfgInfo_.getLatch(loop);
    }
  }

  UniformityInfo& result_;
  Function& function_;
  const CfgInfo& cfgInfo_;
  PartialLinearization linearization_;
  bool changed_ = false;
  bool assumeDivergentHeaders_ = false;
};

UniformityInfo::UniformityInfo(Function& function, const CfgInfo& cfgInfo) : blocks_(function.cfg.size()) {
  UniformitySolver(*this, function, cfgInfo).solveToFixedPoint();
}

}  // namespace riptide
