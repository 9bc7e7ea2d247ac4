// Folds branches with constant conditions or identical successors, unless that would change the convergence of a
// cross-lane operation.
#include "analysis/loop_forest.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "optimize/cfg_utils.h"
#include "optimize/passes.h"

namespace riptide::optimize {
namespace {

using namespace ir;

bool hasConstantCondition(const Function& function, BlockId block) {
  const Value condition = function.blocks[block].condition;
  return condition && (function.isConst(condition) || function.hasOpcode(condition, Op::Undef));
}

/// Returns the index of the successor that `block`, which has a constant condition, never takes.
unsigned getUntakenSuccessorIndex(const Function& function, BlockId block) {
  return function.isConst(function.blocks[block].condition, 1) ? 1 : 0;
}

bool isConvergent(const Function& function, Value value) {
  using enum Op;
  return function.hasOpcode(value, Load)
             ? function.getMemoryOperand(value).formatted.needsWqm
             : llvm::is_contained({Ballot, ReadFirstLane, InExecMode, SetInactive, ConvergentTargetInst,
                                   SideEffectTargetInst, Barrier, AbstractCall, Call, InlineAsm},
                                  function[value].op);
}

/// Returns whether folding the constant branches would move a convergent operation out of a loop that survives the
/// folding. Lanes from different iterations would then execute the operation together.
bool wouldMoveConvergentOpOutOfLoop(const Function& function, const LoopForest& before) {
  const Cfg& cfg = function.cfg;
  Cfg folded(cfg.size());
  const auto isReachable = [&](BlockId block) { return block == 0 || !folded[block].preds.empty(); };
  for (BlockId block = 0; block < cfg.size(); ++block)
    for (unsigned succIndex = 0; isReachable(block) && succIndex < cfg[block].succs.size(); ++succIndex)
      if (!hasConstantCondition(function, block) || succIndex != getUntakenSuccessorIndex(function, block))
        folded.addEdge(block, cfg[block].succs[succIndex]);

  LoopForest after;
  findLoops(folded, after);
  const auto computeSurvivingLoopDepths = [&](const LoopForest& forest) {
    std::vector<uint32_t> depths(cfg.size());
    for (BlockId block = 0; block < cfg.size(); ++block) {
      const BlockId outer = forest.getEnclosingLoop(block);
      depths[block] = outer == kNoBlock ? 0 : depths[outer];
      if (after.innermostLoop[block] == block) ++depths[block];
    }
    return depths;
  };
  const std::vector<uint32_t> oldDepths = computeSurvivingLoopDepths(before),
                              newDepths = computeSurvivingLoopDepths(after);
  return llvm::any_of(llvm::seq(cfg.size()), [&](BlockId block) {
    return isReachable(block) && oldDepths[block] != newDepths[block] &&
           llvm::any_of(function.blocks[block].insts, [&](Value value) { return isConvergent(function, value); });
  });
}

/// Makes the constant conditions opaque if folding them would change convergence. Returns false if the CFG is
/// irreducible, so that this cannot be decided yet.
bool preserveLoopConvergence(Builder& builder) {
  Function& function = builder.getFunction();
  const auto isConstant = [&](BlockId block) { return hasConstantCondition(function, block); };
  if (llvm::none_of(llvm::seq(function.cfg.size()), isConstant)) return true;
  removeUnreachableBlocks(function);
  LoopForest loops;
  if (!findLoops(function.cfg, loops)) return false;
  if (!wouldMoveConvergentOpOutOfLoop(function, loops)) return true;
  for (BlockId block : llvm::make_filter_range(llvm::seq(function.cfg.size()), isConstant)) {
    builder.setBlock(block);
    function.blocks[block].condition = builder.createOpaque(getUntakenSuccessorIndex(function, block) == 1);
  }
  return true;
}

}  // namespace

void foldConstantBranches(Builder& builder) {
  const bool mayFold = preserveLoopConvergence(builder);
  Function& function = builder.getFunction();
  std::vector<BlockId> untaken;  // the successor removed from each block
  for (BlockId block = 0; block < function.cfg.size(); ++block) {
    auto& succs = function.cfg[block].succs;
    if (succs.size() != 2 || !((mayFold && hasConstantCondition(function, block)) || succs[0] == succs[1]))
      continue;
    auto* const untakenSucc = succs.begin() + getUntakenSuccessorIndex(function, block);
    untaken.resize(function.cfg.size(), kNoBlock);
    untaken[block] = *untakenSucc;
    succs.erase(untakenSucc);
    function.blocks[block].condition = {};
  }
  std::vector<bool> predMask;
  for (const BlockId target : untaken) {
    if (target == kNoBlock) continue;
    predMask.clear();
    for (BlockId pred : function.cfg[target].preds) {
      predMask.push_back(untaken[pred] == target);
      if (predMask.back()) untaken[pred] = kNoBlock;
    }
    removePredecessors(function, target, predMask);
  }
}

}  // namespace riptide::optimize
