// Establishes the canonical block order.
//
// Unreachable blocks are removed, straight-line blocks are merged, each loop gets a preheader and a single latch,
// and critical edges are split. The order is then a preorder traversal of the dominator tree with children in
// reverse postorder, except that a block outside its dominator's loop is placed after that whole loop.
#include <map>
#include <numeric>

#include "analysis/loop_forest.h"
#include "llvm/ADT/STLExtras.h"
#include "optimize/cfg_utils.h"
#include "optimize/passes.h"

namespace riptide::optimize {
namespace {

using namespace ir;

/// Merges each block into its only predecessor if that has no other successor. The emptied blocks become
/// unreachable.
void mergeBlocksIntoPredecessors(Function& function) {
  Cfg& cfg = function.cfg;
  ReplacementMap replacements;
  std::vector<BlockId> mergedInto(cfg.size());
  std::iota(mergedInto.begin(), mergedInto.end(), 0);
  for (BlockId block = 1; block < cfg.size(); ++block) {
    if (cfg[block].preds.size() != 1) continue;
    for (Value phi : function.blocks[block].phis) replacements.addReplacement(phi, function.getOperand(phi, 0));
    function.blocks[block].phis.clear();
    const BlockId pred = mergedInto[cfg[block].preds[0]];
    if (cfg[pred].succs.size() != 1) continue;
    const Block mergedBlock = std::exchange(function.blocks[block], {});
    llvm::append_range(function.blocks[pred].insts, mergedBlock.insts);
    function.blocks[pred].condition = mergedBlock.condition;
    cfg[pred].succs = std::exchange(cfg[block], {}).succs;
    mergedInto[block] = pred;
  }
  for (BlockId block = 1; block < cfg.size(); ++block)
    for (BlockId& pred : cfg[block].preds) pred = mergedInto[pred];
  replacements.applyToFunction(function);
}

/// Requires reverse postorder, in which the retreating edges are exactly those that close cycles.
void addPreheadersAndLatches(Builder& builder) {
  const Cfg& cfg = builder.getFunction().cfg;
  std::vector<bool> predMask;
  for (BlockId header = 1, blockCount = cfg.size(); header < blockCount; ++header) {
    const auto isBackEdge = [&](BlockId pred) { return pred >= header && pred < blockCount; };
    if (llvm::none_of(cfg[header].preds, isBackEdge)) continue;
    BlockId preheader = kNoBlock;
    for (const bool backward : {false, true}) {
      predMask.clear();
      for (BlockId pred : cfg[header].preds) predMask.push_back(backward ? pred != preheader : pred < header);
      const BlockId first = cfg[header].preds[std::ranges::find(predMask, true) - predMask.begin()];
      const bool canReuse = llvm::count(predMask, true) == 1 && cfg[first].succs.size() == 1 && first != header;
      preheader = canReuse ? first : splitPredecessors(builder, header, predMask);
    }
  }
}

void splitCriticalEdges(Function& function) {
  for (BlockId block = 1, blockCount = function.cfg.size(); block < blockCount; ++block) {
    const unsigned predCount = function.cfg[block].preds.size();
    for (unsigned i = 0; predCount > 1 && i < predCount; ++i)
      if (function.cfg[function.cfg[block].preds[i]].succs.size() > 1) splitEdge(function, block, i);
  }
}

/// Merges the exits of a loop if many have the same target, such as a switch's default, because each divergent exit
/// needs a lane mask. The merge block is kept inside the loop by a never-taken edge to the header. Returns whether
/// the CFG changed.
bool mergeLoopExits(Builder& builder, const LoopForest& forest) {
  // Trades the lane masks of separate exits for an extra block and branch in the loop.
  constexpr unsigned kMaxExitCountPerTarget = 16;
  Function& function = builder.getFunction();
  Cfg& cfg = function.cfg;
  for (BlockId target = 1, blockCount = cfg.size(); target < blockCount; ++target) {
    if (cfg[target].preds.size() <= kMaxExitCountPerTarget) continue;
    const auto findExitedLoop = [&](BlockId edge) {
      if (edge >= blockCount || cfg[edge].preds.size() != 1 || !function.blocks[edge].insts.empty())
        return kNoBlock;
      const BlockId loop = forest.innermostLoop[cfg[edge].preds[0]];
      return loop != forest.innermostLoop[edge] ? loop : kNoBlock;
    };
    std::map<BlockId, unsigned> exitCounts;
    for (BlockId edge : cfg[target].preds) ++exitCounts[findExitedLoop(edge)];
    for (const auto& [header, exitCount] : exitCounts) {
      if (header == kNoBlock || exitCount <= kMaxExitCountPerTarget) continue;
      std::vector<bool> predMask;
      for (BlockId edge : cfg[target].preds) predMask.push_back(findExitedLoop(edge) == header);
      const BlockId merged = splitPredecessors(builder, target, predMask);
      builder.setBlock(merged);
      function.blocks[merged].condition = builder.createOpaque(true);
      cfg.addEdge(merged, header);
      for (Value phi : function.blocks[header].phis) {
        Values incoming(function.getOperands(phi).begin(), function.getOperands(phi).end());
        incoming.push_back(phi);
        function.setOperands(phi, incoming);
      }
    }
  }
  return cfg.size() != forest.innermostLoop.size();
}

std::vector<BlockId> computeCanonicalOrder(const Cfg& cfg, const LoopForest& forest) {
  // Build the tree to traverse: a block's parent is its immediate dominator, or the header of the outermost loop
  // exited on the way from that dominator.
  const DominatorTree dominators(cfg);
  std::vector<BlockId> parent(cfg.size());
  std::vector<bool> afterLoop(cfg.size());
  for (BlockId block = 1; block < cfg.size(); ++block) {
    parent[block] = dominators.getIdom(block);
    const BlockId enclosingLoop = forest.getEnclosingLoop(block);
    for (BlockId loop = forest.innermostLoop[parent[block]]; loop != enclosingLoop; loop = forest.parent[loop]) {
      parent[block] = loop;
      afterLoop[block] = true;
    }
  }
  std::vector<uint32_t> subtreeSizes(cfg.size(), 1);
  std::vector<uint32_t> innerSizes(cfg.size(), 1);  // subtree sizes without the blocks placed after the loop
  for (BlockId block = cfg.size(); block-- > 1;) {
    subtreeSizes[parent[block]] += subtreeSizes[block];
    if (!afterLoop[block]) innerSizes[parent[block]] += subtreeSizes[block];
  }
  std::vector<BlockId> order(cfg.size());
  std::vector<std::array<uint32_t, 2>> nextIndex(cfg.size());
  nextIndex[0] = {1, innerSizes[0]};
  for (BlockId block = 1; block < cfg.size(); ++block) {
    uint32_t& next = nextIndex[parent[block]][afterLoop[block]];
    order[next] = block;
    nextIndex[block] = {next + 1, next + innerSizes[block]};
    next += subtreeSizes[block];
  }
  return order;
}

/// Makes the exit block last. The wave terminates there, so no infinite loop may still be deferred behind it. Each
/// such loop gets a never-taken edge to a new exit block. Returns whether the CFG changed.
bool moveExitLast(Builder& builder) {
  Function& function = builder.getFunction();
  Cfg& cfg = function.cfg;
  const BlockId blockCount = cfg.size();
  BlockId oldExit = 0;
  while (oldExit < blockCount && !cfg[oldExit].succs.empty()) ++oldExit;
  if (oldExit + 1 >= blockCount) return false;

  const BlockId exit = function.addBlock();
  cfg.addEdge(oldExit, exit);
  for (BlockId latch = oldExit + 1; latch < blockCount; ++latch) {
    if (cfg[latch].succs[0] > latch) continue;
    builder.setBlock(latch);
    function.blocks[latch].condition = builder.createOpaque(true);
    cfg.addEdge(latch, exit);
  }
  std::vector<Value>& insts = function.blocks[oldExit].insts;
  if (insts.empty() || !isOneOf<Op::AbstractReturn, Op::Return>(function[insts.back()].op)) return true;
  const Value returnInst = insts.back();
  insts.pop_back();
  builder.setBlock(exit);
  for (unsigned i = 0; i < function[returnInst].operandCount; ++i) {
    const Value result = function.getOperand(returnInst, i);
    Values incoming(cfg[exit].preds.size(), builder.createUndef(builder.getType(result)));
    incoming[0] = result;
    const Value merged = builder.createPhi(builder.getType(result), incoming);
    function.getOperands(returnInst)[i] = merged;
  }
  builder.insertInst(returnInst);
  return true;
}

void orderReachableBlocks(Builder& builder) {
  Function& function = builder.getFunction();
  LoopForest forest;
  while (true) {
    foldConstantBranches(builder);
    removeUnreachableBlocks(function);
    mergeBlocksIntoPredecessors(function);
    addPreheadersAndLatches(builder);
    const BlockId firstEdgeBlock = function.cfg.size();
    splitCriticalEdges(function);
    permuteBlocks(function, computeReversePostorder(function.cfg, firstEdgeBlock));
    if (!findLoops(function.cfg, forest))
      fixIrreducibleCfg(builder);
    else if (!mergeLoopExits(builder, forest))
      break;
  }
  permuteBlocks(function, computeCanonicalOrder(function.cfg, forest));
}

}  // namespace

void orderBlocks(Builder& builder) {
  Function& function = builder.getFunction();
  if (function.cfg.size() > 1) orderReachableBlocks(builder);
  if (moveExitLast(builder)) orderReachableBlocks(builder);

  for (BlockId block = 0; block < function.cfg.size(); ++block) {
    for (Value phi : function.blocks[block].phis) function[phi].block = block;
    for (Value inst : function.blocks[block].insts) function[inst].block = block;
  }
}

}  // namespace riptide::optimize
