// CFG structurisation. The hardware supports only nested ifs and loops that exit through a break.
//
// In the dominance-compact block order, the blocks that a block dominates follow it contiguously. Each arm of a
// branch is therefore a block range, which is nested in an if, and the joins follow both arms. A join needs a guard
// only if some lanes that reach it have a later block as their target. Loop exits are such joins after the loop,
// and lanes whose target is outside the enclosing loop break again.
#include "r600/structurize.h"

#include "r600/isa.h"
#include "support/error.h"

namespace riptide::r600 {
namespace {

using Kind = StructuredStep::Kind;

/// Maximum nesting depth that can fit the hardware's control-flow stack.
constexpr unsigned kMaxNestingDepth = 4 * kMaxStackEntries;

bool isGuard(Kind kind) { return isOneOf<Kind::IfNext, Kind::BreakIfPast>(kind); }

class Structurizer {
 public:
  Structurizer(const ir::Function& function, const CfgInfo& cfgInfo)
      : function_(function), cfg_(function.cfg), cfgInfo_(cfgInfo), guardsBefore_(cfg_.size()) {}

  std::vector<StructuredStep> buildSteps() {
    emitRegion(kNoBlock);
    // An edge must set the next-block variable if any guard lies between it and its target.
    uint32_t guardCount = 0;
    for (StructuredStep& step : steps_) {
      if (isGuard(step.kind)) ++guardCount;
      step.setsNextBlock =
          step.kind == Kind::Edge && step.target > step.block && guardsBefore_[step.target] > guardCount;
    }
    return std::move(steps_);
  }

 private:
  void appendStep(StructuredStep step) {
    if (isGuard(step.kind)) ++guardCount_;
    steps_.push_back(step);
  }

  /// Emits the block at `cursor_` and all blocks that it dominates within `loop`. Like `emitLoop`, `emitBlock` and
  /// `emitBranch`, returns the last block that any lane then has as its target.
  BlockId emitRegion(BlockId loop) {
    if (++depth_ > kMaxNestingDepth) throw Unsupported("control flow that is nested too deeply for the stack");
    const BlockId first = cursor_;
    BlockId lastTarget = first;
    while (cursor_ < cfg_.size() && cfgInfo_.dominates(first, cursor_) && cfgInfo_.loopContains(loop, cursor_)) {
      if (lastTarget > cursor_) {
        appendStep({Kind::IfNext, cursor_});
        lastTarget = std::max(lastTarget, emitRegion(loop));
        appendStep({Kind::EndIf});
      } else {
        lastTarget = cfgInfo_.isHeader(cursor_) && cursor_ != loop ? emitLoop(loop) : emitBlock(loop);
      }
    }
    --depth_;
    return lastTarget;
  }

  BlockId emitLoop(BlockId outer) {
    const size_t firstExit = exits_.size();
    appendStep({Kind::Loop});
    emitRegion(cursor_);
    appendStep({Kind::EndLoop});
    BlockId lastTarget = 0;
    const auto isInOuterLoop = [&](BlockId exit) {
      if (!cfgInfo_.loopContains(outer, exit)) return false;
      lastTarget = std::max(lastTarget, exit);
      return true;
    };
    exits_.erase(std::remove_if(exits_.begin() + std::ptrdiff_t(firstExit), exits_.end(), isInOuterLoop),
                 exits_.end());
    if (exits_.size() > firstExit) appendStep({Kind::BreakIfPast, cfgInfo_.getLatch(outer)});
    return lastTarget;
  }

  BlockId emitBlock(BlockId loop) {
    const BlockId id = cursor_++;
    guardsBefore_[id] = guardCount_;
    appendStep({Kind::Body, id});
    const auto& succs = cfg_[id].succs;
    if (succs.empty()) return id;
    if (succs.size() == 1) return emitEdge(id);
    for (unsigned side = 0; side < 2; ++side) {
      if (cfgInfo_.loopContains(loop, succs[side])) continue;
      exits_.push_back(succs[side]);
      appendStep({Kind::Edge, id, succs[side]});
      appendStep({Kind::BreakIf, id, 0, side == 1});
      return succs[1 - side];
    }
    return emitBranch(id, loop);
  }

  BlockId emitBranch(BlockId id, BlockId loop) {
    const auto [first, second] = std::minmax(cfg_[id].succs[0], cfg_[id].succs[1]);
    // An empty arm needs no else: all lanes execute its edge copies, and the other arm overwrites them.
    const BlockId skipped = isEmptyArm(first) ? first : isEmptyArm(second) ? second : kNoBlock;
    BlockId lastTarget = skipped != kNoBlock ? emitEdge(skipped) : 0;
    if (skipped == first) ++cursor_;
    appendStep({Kind::If, id, 0, cursor_ != cfg_[id].succs[0]});
    lastTarget = std::max(lastTarget, emitRegion(loop));
    if (skipped == second) ++cursor_;
    if (skipped == kNoBlock) {
      checkInvariant(cursor_ == second, "the second arm of a branch does not follow the first in block order");
      appendStep({Kind::Else});
      lastTarget = std::max(lastTarget, emitRegion(loop));
    }
    appendStep({Kind::EndIf});
    return lastTarget;
  }

  BlockId emitEdge(BlockId from) {
    appendStep({Kind::Edge, from, cfg_[from].succs[0]});
    return cfg_[from].succs[0];
  }

  bool isEmptyArm(BlockId id) const {
    return function_.blocks[id].insts.empty() && cfg_[id].succs.size() == 1 &&
           !cfgInfo_.dominates(id, cfg_[id].succs[0]);
  }

  const ir::Function& function_;
  const Cfg& cfg_;
  const CfgInfo& cfgInfo_;
  std::vector<StructuredStep> steps_;
  std::vector<BlockId> exits_;  // exit targets of the enclosing loops
  std::vector<uint32_t> guardsBefore_;
  uint32_t guardCount_ = 0;
  BlockId cursor_ = 0;
  unsigned depth_ = 0;
};

}  // namespace

std::vector<StructuredStep> structurizeCfg(const ir::Function& function, const CfgInfo& cfgInfo) {
  return Structurizer(function, cfgInfo).buildSteps();
}

}  // namespace riptide::r600
