// Forward data-flow analysis shared by the wait and hazard checks: computes the earlier instructions that may still
// be pending at each point.
//
// A state is a set of pending events, each with an age. The join is set union with the minimum age. Blocks are
// iterated in order to a fixed point; ages are small and bounded, so few iterations are needed.
#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "check/function.h"

namespace riptide::check {

struct PendingEvent {
  static constexpr uint32_t kCaller = UINT32_MAX;

  uint8_t kind = 0;  // index into the check's rule or queue table
  uint8_t age = 0;
  uint8_t secondAge = 0;
  bool isKeyedBySource = false;  // whether `source` is part of the key
  RegisterRange registers;
  uint32_t source = kCaller;  // instruction index in the function
  uint64_t sgprPairMask = 0;  // one bit per SGPR pair; replaces `registers` for large sets

  auto getKey() const { return std::tuple(kind, registers, isKeyedBySource ? source : 0); }
};

using State = std::vector<PendingEvent>;

/// Inserts `event`. If an event with the same key exists, replaces it and merges its `sgprPairMask`.
inline void insertOrReplaceEvent(State& state, PendingEvent event) {
  const auto old = std::ranges::find(state, event.getKey(), &PendingEvent::getKey);
  if (old == state.end()) return state.push_back(event);
  event.sgprPairMask |= old->sgprPairMask;
  *old = event;
}

/// Merges `from` into `into`, both sorted by key. Returns whether `into` changed.
inline bool joinStates(State& into, const State& from) {
  bool changed = false;
  const auto originalSize = std::ptrdiff_t(into.size());
  std::ptrdiff_t position = 0;
  for (const PendingEvent& event : from) {
    while (position < originalSize && into[position].getKey() < event.getKey()) ++position;
    if (position == originalSize || into[position].getKey() != event.getKey()) {
      into.push_back(event);
      changed = true;
    } else if (PendingEvent& old = into[position]; event.age < old.age || event.secondAge < old.secondAge ||
                                                   (event.sgprPairMask & ~old.sgprPairMask) != 0) {
      old.sgprPairMask |= event.sgprPairMask;
      if (event.age < old.age) old.source = event.source;
      old.age = std::min(old.age, event.age);
      old.secondAge = std::min(old.secondAge, event.secondAge);
      changed = true;
    }
  }
  if (std::ssize(into) > originalSize) std::ranges::sort(into, {}, &PendingEvent::getKey);
  return changed;
}

/// Solves the analysis, then reports in a final pass. `applyTransfer(state, index, findings)` advances `state` over
/// one instruction, and appends to `findings` unless it is null.
template <class TransferFunction>
void solveDataflow(const Function& function, State initial, std::vector<Finding>& findings,
                   TransferFunction applyTransfer) {
  const std::vector<Block>& blocks = function.getBlocks();
  if (blocks.empty()) return;
  std::vector<State> entryStates(blocks.size());
  std::vector<bool> isDirty(blocks.size(), true);
  std::ranges::sort(initial, {}, &PendingEvent::getKey);
  entryStates[0] = std::move(initial);
  State state;
  const auto transferBlock = [&](size_t block, std::vector<Finding>* output) {
    state = entryStates[block];
    for (uint32_t index = blocks[block].begin; index < blocks[block].end; ++index)
      applyTransfer(state, index, output);
  };
  for (size_t from = 0; from < blocks.size();) {
    size_t restartBlock = blocks.size();
    for (size_t block = from; block < blocks.size(); ++block) {
      if (!isDirty[block]) continue;
      isDirty[block] = false;
      transferBlock(block, nullptr);
      std::ranges::sort(state, {}, &PendingEvent::getKey);
      for (const uint32_t successor : blocks[block].successors) {
        if (successor == Block::kNone || !joinStates(entryStates[successor], state)) continue;
        isDirty[successor] = true;
        if (successor <= block) restartBlock = std::min<size_t>(restartBlock, successor);
      }
    }
    from = restartBlock;
  }
  for (size_t block = 0; block < blocks.size(); ++block) transferBlock(block, &findings);
}

}  // namespace riptide::check
