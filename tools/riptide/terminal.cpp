#include "terminal.h"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <string>

#include "support/escape.h"

namespace riptide::tool {
namespace {

constexpr std::string_view kEraseLine = "\r\33[K";

std::atomic<bool> isProgressShown = false;

void writeToStderr(std::string_view text) {
  [[maybe_unused]] const ssize_t ignored = write(STDERR_FILENO, text.data(), text.size());
}

std::string_view getEnvironmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool isTerminal() { return isatty(STDERR_FILENO) && getEnvironmentVariable("TERM") != "dumb"; }

}  // namespace

void printError(std::initializer_list<std::string_view> parts) {
  Progress::eraseLine();
  const bool usesColor = isTerminal() && getEnvironmentVariable("NO_COLOR").empty();
  writeToStderr(usesColor ? "\33[1mriptide: \33[31merror:\33[0m " : "riptide: error: ");
  for (const std::string_view part : parts) writeEscaped(part, TextKind::Message, writeToStderr);
  writeToStderr("\n");
}

void Progress::showProgress(size_t done, size_t total, std::string_view unitName) {
  const Clock::time_point now = Clock::now();
  if (now < nextUpdateTime_) return;
  nextUpdateTime_ = now + kUpdateInterval;
  if (!isTerminal()) return;
  isProgressShown = true;
  writeToStderr(std::string(kEraseLine) + "riptide: " + std::to_string(done) + " of " + std::to_string(total) +
                " " + std::string(unitName));
}

void Progress::eraseLine() {
  if (isProgressShown.exchange(false)) writeToStderr(kEraseLine);
}

}  // namespace riptide::tool
