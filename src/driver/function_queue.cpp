#include "driver/function_queue.h"

namespace riptide::driver {

FunctionQueue::FunctionQueue(const import::CallGraph& callGraph)
    : callGraph_(callGraph),
      positions_(callGraph.bottomUpOrder.size()),
      pendingCallCounts_(countPredecessors(callGraph.callers)),
      endPosition_(positions_.size()) {
  for (uint32_t position = 0; position < positions_.size(); ++position) {
    const uint32_t index = callGraph.bottomUpOrder[position];
    positions_[index] = position;
    if (pendingCallCounts_[index] == 0) readyPositions_.push(position);
  }
}

std::optional<uint32_t> FunctionQueue::takeReadyFunction() {
  if (readyPositions_.empty() || readyPositions_.top() >= endPosition_) return std::nullopt;
  const uint32_t index = callGraph_.bottomUpOrder[readyPositions_.top()];
  readyPositions_.pop();
  ++runningCount_;
  return index;
}

void FunctionQueue::markCompiled(uint32_t index) {
  --runningCount_;
  ++compiledCount_;
  for (uint32_t caller : callGraph_.callers[index])
    if (--pendingCallCounts_[caller] == 0) readyPositions_.push(positions_[caller]);
}

bool FunctionQueue::markFailed(uint32_t index) {
  --runningCount_;
  if (positions_[index] >= endPosition_) return false;
  endPosition_ = positions_[index];
  return true;
}

}  // namespace riptide::driver
