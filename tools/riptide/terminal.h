// Standard error output: diagnostics and, on a terminal, a progress indicator.
#pragma once

#include <chrono>
#include <initializer_list>
#include <string_view>

namespace riptide::tool {

/// Prints `parts` as one error message, in colour on a terminal. Allocates no memory.
void printError(std::initializer_list<std::string_view> parts);

/// Single-line progress indicator, which first appears after `kInitialDelay`.
class Progress {
 public:
  void showProgress(size_t done, size_t total, std::string_view unitName);
  /// Erases the progress line. Allocates no memory.
  static void eraseLine();

 private:
  using Clock = std::chrono::steady_clock;

  /// Shorter durations give earlier feedback, and cause more flicker and more writes.
  static constexpr std::chrono::milliseconds kInitialDelay{500};
  static constexpr std::chrono::milliseconds kUpdateInterval{100};

  Clock::time_point nextUpdateTime_ = Clock::now() + kInitialDelay;
};

}  // namespace riptide::tool
