// Hands out the functions of a module bottom-up: a function becomes ready once the callees that it depends on are
// compiled. Not thread-safe.
#pragma once

#include <functional>
#include <optional>
#include <queue>
#include <vector>

#include "frontend/import/call_graph.h"

namespace riptide::driver {

class FunctionQueue {
 public:
  explicit FunctionQueue(const import::CallGraph& callGraph);

  /// Removes and returns the ready function that is first in bottom-up order, if there is one.
  std::optional<uint32_t> takeReadyFunction();
  void markCompiled(uint32_t index);
  /// Cancels the functions after `index` in bottom-up order. The earlier ones are still handed out, so the first
  /// failure is the same for any number of threads. Returns whether `index` is the first failure so far.
  bool markFailed(uint32_t index);

  /// Returns whether a function has been taken, but not yet marked as compiled or failed.
  bool hasRunningFunction() const { return runningCount_ != 0; }
  /// Returns whether a function has not been taken yet.
  bool hasPendingFunction() const { return runningCount_ + compiledCount_ < positions_.size(); }
  size_t getCompiledCount() const { return compiledCount_; }

 private:
  const import::CallGraph& callGraph_;
  std::vector<uint32_t> positions_;  // in bottom-up order, by function index
  std::vector<uint32_t> pendingCallCounts_;
  std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> readyPositions_;
  size_t endPosition_;  // of the first failure, or else the number of functions
  size_t runningCount_ = 0;
  size_t compiledCount_ = 0;
};

}  // namespace riptide::driver
