#include "support/pass_timer.h"

#include <llvm/Support/Format.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>

namespace riptide {

PassTimer::Row& PassTimer::getRow(std::string_view name) {
  const auto row = std::ranges::find(rows_, name, &Row::name);
  return row != rows_.end() ? *row : rows_.emplace_back(Row{name});
}

void PassTimer::recordTime(std::string_view name) {
  const Clock::time_point now = Clock::now();
  getRow(name).time += now - intervalStartTime_;
  intervalStartTime_ = now;
}

void PassTimer::runNested(std::string_view name, llvm::function_ref<void()> action) {
  const Clock::time_point actionStartTime = Clock::now();
  action();
  const Clock::duration actionTime = Clock::now() - actionStartTime;
  getRow(name).time += actionTime;
  intervalStartTime_ += actionTime;
}

void PassTimer::printReport(llvm::raw_ostream& out) const {
  const auto printRow = [&](const Row& row) {
    out << llvm::format("%10.3f ms  ", std::chrono::duration<double, std::milli>(row.time).count()) << row.name
        << '\n';
  };
  for (const Row& row : rows_) printRow(row);
  printRow({"total", intervalStartTime_ - startTime_});
}

}  // namespace riptide
