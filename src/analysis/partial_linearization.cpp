#include "analysis/partial_linearization.h"

#include <utility>

#include "llvm/ADT/STLExtras.h"
#include "support/error.h"

namespace riptide {

/// Each deferred block keeps a lane mask live across all the others, so compile time is quadratic in this limit.
constexpr size_t kMaxDeferredBlockCount = 1002;

void PartialLinearization::startIteration() {
  std::ranges::fill(deferred_, BlockList{});
  for (auto [header, list] : backEdgeDeferred_) deferred_[header] = list;
  backEdgeDeferred_.clear();
  changed_ = false;
}

BlockId PartialLinearization::getLinearSuccessor(BlockId block, std::span<const BlockId> targets) const {
  BlockId earliest = getFirstDeferred(block);
  for (BlockId target : targets) earliest = std::min(earliest, target);
  return earliest;
}

llvm::SmallVector<BlockId, 4> PartialLinearization::getDeferredDifference(BlockId block, BlockId other) const {
  llvm::SmallVector<BlockId, 4> blocks;
  for (BlockList list = deferred_[block], otherList = deferred_[other]; list && list != otherList;) {
    const BlockId first = nodes_[list].block, second = nodes_[otherList].block;
    if (first < second) blocks.push_back(first);
    if (first <= second) list = nodes_[list].tail;
    if (second <= first) otherList = nodes_[otherList].tail;
  }
  std::ranges::reverse(blocks);
  return blocks;
}

/// Returns `a` or `b` itself, without allocating, if that list contains the other.
PartialLinearization::BlockList PartialLinearization::computeUnion(BlockList a, BlockList b) {
  llvm::SmallVector<BlockId, 8> prefix;
  BlockList x = a, y = b;
  while (x && y && x != y) {
    const BlockId first = nodes_[x].block, second = nodes_[y].block;
    prefix.push_back(std::min(first, second));
    if (first <= second) x = nodes_[x].tail;
    if (second <= first) y = nodes_[y].tail;
  }
  BlockList result = x ? x : y;
  for (const BlockList input : {a, b})
    if (nodes_[input].size == prefix.size() + nodes_[result].size) return input;
  for (BlockId block : llvm::reverse(prefix)) result = prependBlock(block, result);
  return result;
}

void PartialLinearization::propagateDeferred(BlockId block, std::span<const BlockId> targets) {
  BlockList outgoing = deferred_[block];
  if (!outgoing && targets.size() < 2) return;
  for (BlockId target : targets) outgoing = computeUnion(outgoing, prependBlock(target, {}));
  if (nodes_[outgoing].size > kMaxDeferredBlockCount)
    throw Unsupported("divergent control flow with more than 1000 levels of nesting or exits from a loop");
  const ListNode first = nodes_[outgoing];
  deferred_[first.block] = computeUnion(deferred_[first.block], first.tail);
}

void PartialLinearization::visitBlock(BlockId block, bool divergentBranch) {
  const auto& succs = cfg_[block].succs;
  if (cfgInfo_.isLatch(block)) {
    if (!deferred_[block]) return;
    changed_ |= !getDeferredDifference(block, succs[0]).empty() || !getDeferredDifference(succs[0], block).empty();
    backEdgeDeferred_.emplace_back(succs[0], deferred_[block]);
    propagateDeferred(block, {});  // the linear exit edge, taken when no lane takes the back edge
  } else if (divergentBranch) {
    propagateDeferred(block, succs);
  } else {
    for (const BlockId& succ : succs) propagateDeferred(block, {&succ, 1});
  }
}

}  // namespace riptide
