#include "optimize/cfg_utils.h"

#include <utility>

#include "llvm/ADT/STLExtras.h"

namespace riptide::optimize {

using namespace ir;

BlockId splitEdge(Function& function, BlockId to, unsigned index) {
  const BlockId newBlock = function.addBlock();
  Cfg& cfg = function.cfg;
  const BlockId from = std::exchange(cfg[to].preds[index], newBlock);
  cfg.replaceSuccessor(from, to, newBlock);
  cfg[newBlock].preds.push_back(from);
  cfg[newBlock].succs.push_back(to);
  return newBlock;
}

BlockId splitPredecessors(Builder& builder, BlockId to, const std::vector<bool>& predMask) {
  Function& function = builder.getFunction();
  Cfg& cfg = function.cfg;
  const BlockId newBlock = function.addBlock();
  builder.setBlock(newBlock);
  for (unsigned i = 0; i < predMask.size(); ++i) {
    if (!predMask[i]) continue;
    cfg.replaceSuccessor(cfg[to].preds[i], to, newBlock);
    cfg[newBlock].preds.push_back(cfg[to].preds[i]);
  }
  Values merged;
  for (Value phi : function.blocks[to].phis) {
    Values incoming;
    for (unsigned i = 0; i < predMask.size(); ++i)
      if (predMask[i]) incoming.push_back(function.getOperand(phi, i));
    merged.push_back(llvm::all_equal(incoming) ? incoming[0] : builder.createPhi(function[phi].type, incoming));
  }
  removePredecessors(function, to, predMask);
  cfg.addEdge(newBlock, to);
  for (auto [phi, value] : llvm::zip(function.blocks[to].phis, merged)) {
    ++function[phi].operandCount;  // reuses the pool slot of a removed operand
    function.getOperands(phi).back() = value;
  }
  return newBlock;
}

void removePredecessors(Function& function, BlockId block, const std::vector<bool>& predMask) {
  const auto compactList = [&](auto&& list) {
    unsigned keptCount = 0;
    for (unsigned i = 0; i < predMask.size(); ++i)
      if (!predMask[i]) list[keptCount++] = list[i];
    return keptCount;
  };
  for (Value phi : function.blocks[block].phis) function[phi].operandCount = compactList(function.getOperands(phi));
  function.cfg[block].preds.resize(compactList(function.cfg[block].preds));
}

BlockId BlockSplitter::moveSuccessors(BlockId from) {
  const BlockId to = function_.addBlock();
  function_.blocks[to].condition = std::exchange(function_.blocks[from].condition, {});
  moveLeadingSuccessors(from, to, function_.cfg[from].succs.size());
  return to;
}

void BlockSplitter::moveLeadingSuccessors(BlockId from, BlockId to, unsigned count) {
  auto& succs = function_.cfg[from].succs;
  function_.cfg[to].succs.assign(succs.begin(), succs.begin() + count);
  succs.erase(succs.begin(), succs.begin() + count);
  movedTo_.resize(function_.cfg.size(), kNoBlock);
  movedTo_[from] = to;
}

void BlockSplitter::updatePredecessors() {
  if (movedTo_.empty()) return;
  Cfg& cfg = function_.cfg;
  for (BlockId block = 0; block < cfg.size(); ++block)
    for (BlockId& pred : cfg[block].preds)
      if (!llvm::is_contained(cfg[pred].succs, block)) pred = movedTo_[pred];
}

void permuteBlocks(Function& function, const std::vector<BlockId>& order) {
  if (order.size() == function.cfg.size() && std::ranges::is_sorted(order)) return;
  std::vector<BlockId> newIds(function.cfg.size());
  for (BlockId i = 0; i < order.size(); ++i) newIds[order[i]] = i;
  Cfg cfg(order.size());
  std::vector<Block> blocks(order.size());
  for (BlockId i = 0; i < order.size(); ++i) {
    blocks[i] = std::move(function.blocks[order[i]]);
    cfg[i] = std::move(function.cfg[order[i]]);
    for (BlockId& pred : cfg[i].preds) pred = newIds[pred];
    for (BlockId& succ : cfg[i].succs) succ = newIds[succ];
  }
  function.cfg = std::move(cfg);
  function.blocks = std::move(blocks);
}

std::vector<BlockId> computeReversePostorder(const Cfg& cfg, BlockId firstEdgeBlock) {
  const auto getRank = [&](BlockId block) { return std::pair(block < firstEdgeBlock, block); };
  std::vector<BlockId> order;
  order.reserve(cfg.size());
  std::vector<bool> visited(cfg.size());
  std::vector<BlockId> stack{0};
  visited[0] = true;
  while (!stack.empty()) {
    BlockId nextSucc = kNoBlock;
    for (BlockId succ : cfg[stack.back()].succs)
      if (!visited[succ] && (nextSucc == kNoBlock || getRank(succ) > getRank(nextSucc))) nextSucc = succ;
    if (nextSucc == kNoBlock) {
      order.push_back(stack.back());
      stack.pop_back();
    } else {
      visited[nextSucc] = true;
      stack.push_back(nextSucc);
    }
  }
  std::ranges::reverse(order);
  return order;
}

void removeUnreachableBlocks(Function& function) {
  const std::vector<BlockId> order = computeReversePostorder(function.cfg);
  if (order.size() < function.cfg.size()) {
    std::vector<bool> isDead(function.cfg.size(), true);
    for (BlockId block : order) isDead[block] = false;
    std::vector<bool> predMask;
    for (BlockId block : order) {
      predMask.clear();
      for (BlockId pred : function.cfg[block].preds) predMask.push_back(isDead[pred]);
      removePredecessors(function, block, predMask);
    }
  }
  permuteBlocks(function, order);
}

}  // namespace riptide::optimize
