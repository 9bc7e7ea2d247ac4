// Launch files: JSON test cases that specify a kernel, its grid, its arguments and the expected buffer contents.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/exec/wave.h"
#include "sim/runtime/dispatch.h"
#include "sim/runtime/expectation.h"

namespace riptide::sim {

struct LaunchArgument {
  enum class Kind : uint8_t { Buffer, Value, Local, Null };

  Kind kind = Kind::Null;
  std::vector<uint8_t> bytes;  // contents of a buffer or value argument
  uint32_t localBytes = 0;
  std::optional<ElementType> type;  // element type for printing a buffer
  std::optional<Expectation> expectation;
};

struct Launch {
  std::string name;
  std::string kernelName;
  Grid grid;
  uint32_t dynamicLdsBytes = 0;  // for unsized LDS arrays
  uint32_t stackLimit = kDefaultStackLimit;
  std::vector<LaunchArgument> arguments;
};

/// Parses `text` in the format of docs/simulator.md. Throws Error with the JSON path of an invalid value.
std::vector<Launch> parseLaunchFile(std::string_view text);

/// Runs `launch` and updates its buffer arguments with the results. Returns the number of wave instructions
/// executed. The kernel's printf writes to stdout and stderr.
uint64_t runLaunch(const CodeObject& object, Launch& launch, uint64_t maxInstCount, TimingModel* timing = nullptr);

/// Returns the buffer contents of `launches` as JSON.
std::string dumpBuffers(std::span<const Launch> launches);

}  // namespace riptide::sim
