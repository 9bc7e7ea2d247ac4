// Shared by the subcommands. Each subcommand is one file that declares its options and registers a Command.
#pragma once

#include <llvm/Support/CommandLine.h>

#include <string>
#include <string_view>

#include "sim/loader/code_object.h"
#include "support/error.h"
#include "support/output_file.h"

namespace riptide::sim::tool {

struct Command : llvm::cl::SubCommand {
  /// `handler` returns the exit status. If it throws Error, the status is `errorStatus`.
  Command(const char* name, const char* description, int (*handler)(), int errorStatus = 1);

  int (*handler)();
  int errorStatus;
};

/// Calls `parse` with the contents of the file at `path`, and prefixes any error message with `path`.
template <typename Parse>
auto parseFile(const std::string& path, Parse parse) {
  const std::string contents = readFile(path);
  try {
    return parse(contents);
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }
}

CodeObject loadCodeObjectFile(const std::string& path);

/// Returns standard output with control characters escaped, because names from the input may contain them.
llvm::raw_ostream& getTextOutput();

/// Prints `message` as an error on standard error.
void printError(std::string_view message);

}  // namespace riptide::sim::tool
