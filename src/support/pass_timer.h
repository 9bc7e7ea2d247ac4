// The timer behind --time-passes.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <chrono>
#include <string_view>
#include <vector>

namespace llvm {
class raw_ostream;
}

namespace riptide {

/// Divides the time since its construction into consecutive intervals, so the rows of its report sum to the elapsed
/// time. Not thread-safe.
class PassTimer {
 public:
  /// Adds the time since the previous call to the row `name`, which must outlive the timer.
  void recordTime(std::string_view name);
  /// Runs `action`, and moves its time from the current interval to the row `name`.
  void runNested(std::string_view name, llvm::function_ref<void()> action);
  void printReport(llvm::raw_ostream& out) const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Row {
    std::string_view name;
    Clock::duration time{};
  };

  Row& getRow(std::string_view name);

  std::vector<Row> rows_;  // in order of first use
  Clock::time_point startTime_ = Clock::now();
  Clock::time_point intervalStartTime_ = startTime_;
};

}  // namespace riptide
