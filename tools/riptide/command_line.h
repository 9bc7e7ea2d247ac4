// Parser for the llc-compatible command line.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "driver/compile.h"
#include "riptide/riptide.h"

namespace riptide::tool {

enum class Action : uint8_t { Compile, ShowHelp, ShowVersion, ListProcessors, ListFeatures };

struct CommandLine {
  Action action = Action::Compile;
  std::vector<std::string> inputs;   // at least one
  std::vector<std::string> outputs;  // parallel to `inputs`; empty for -filetype=null
  std::string reportPath;            // output path of --explain
  std::optional<riptide_style> statistics;
  bool timesPasses = false;
  driver::Options options;
};

/// Parses `argv`. Throws Error for an unknown flag or an invalid value.
CommandLine parseCommandLine(int argc, char** argv);

std::string_view getHelpText();

}  // namespace riptide::tool
