// Entry point of the compiler. Every failure is reported here, as one message and exit status 1.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

#include <csignal>
#include <cstdlib>
#include <new>

#include "api/statistics.h"
#include "command_line.h"
#include "explain/page.h"
#include "heap.h"
#include "support/escape.h"
#include "support/output_file.h"
#include "terminal.h"

namespace riptide::tool {
namespace {

[[noreturn]] void exitWithError(const char* message) {
  printError({message});
  std::_Exit(EXIT_FAILURE);
}

std::string listProcessors() {
  std::string text;
  for (const Processor& processor : getProcessors()) {
    text += processor.name;
    for (const ProcessorAlias& alias : getProcessorAliases())
      if (alias.processor == processor.name) (text += ' ') += alias.name;
    text += '\n';
  }
  for (const Processor& processor : getVliwProcessors()) (text += processor.name) += " (-mtriple=r600)\n";
  return text;
}

std::string listFeatures() {
  std::string text;
  for (const std::string_view name : getConfigurableFeatures()) (text += name) += '\n';
  return text;
}

/// Writes the outputs of input `index`, and returns its statistics if --stats is set.
std::string writeResults(const CommandLine& commandLine, size_t index, const driver::Output& output) {
  if (commandLine.outputs[index] == "-") Progress::eraseLine();
  if (!commandLine.reportPath.empty())
    writeOutput(commandLine.reportPath, explain::renderHtmlReport(output.module));
  if (!commandLine.outputs[index].empty()) writeOutput(commandLine.outputs[index], output.bytes);
  commandLine.options.recordTime("write");
  if (!commandLine.statistics) return "";
  const bool isNamed = commandLine.inputs.size() > 1 || commandLine.statistics == RIPTIDE_JSON;
  return api::formatStatistics(api::gatherStatistics(output.module), *commandLine.statistics,
                               isNamed ? commandLine.inputs[index] : "");
}

void compileSingleInput(CommandLine& commandLine) {
  Progress progress;
  if (commandLine.options.printAfter.empty())
    commandLine.options.progress = [&](size_t done, size_t total) {
      progress.showProgress(done, total, "functions");
    };
  commandLine.options.skipTeardown = true;
  if (uint64_t bytes = 0; !llvm::sys::fs::file_size(commandLine.inputs[0], bytes)) reserveHeapForInput(bytes);
  const std::string statistics =
      writeResults(commandLine, 0, driver::compileFile(commandLine.inputs[0], commandLine.options));
  Progress::eraseLine();
  if (commandLine.outputs[0] == "-")
    llvm::errs() << statistics;
  else
    writeOutput("-", statistics);
}

/// Compiles all inputs, continuing after a failure. Returns whether all succeeded.
bool compileMultipleInputs(const CommandLine& commandLine) {
  Progress progress;
  std::vector<std::string> statistics(commandLine.inputs.size());
  size_t successCount = 0, failureCount = 0;
  driver::compileFiles(
      commandLine.inputs, commandLine.options,
      [&](size_t index, driver::Output& output) {
        statistics[index] = writeResults(commandLine, index, output);
        ++successCount;
        progress.showProgress(successCount + failureCount, commandLine.inputs.size(), "files");
      },
      [&](size_t index, const std::exception& error) {
        ++failureCount;
        const std::string prefix = commandLine.inputs[index] + ":";
        const std::string_view message = error.what();
        if (message.starts_with(prefix)) {
          printError({message});
        } else {
          printError({prefix, " ", message});
        }
      });
  Progress::eraseLine();
  writeOutput("-", llvm::join(statistics, ""));
  return failureCount == 0;
}

/// Returns whether every input compiled.
bool compileInputs(CommandLine& commandLine, PassTimer& timer) {
  EscapingStream dumps(llvm::errs());
  driver::Options& options = commandLine.options;
  options.dumps = &dumps;
  if (commandLine.timesPasses) options.timer = &timer;
  options.recordTime("start-up");

  bool succeeded = true;
  if (commandLine.inputs.size() > 1)
    succeeded = compileMultipleInputs(commandLine);
  else
    compileSingleInput(commandLine);
  options.recordTime("free");
  if (commandLine.timesPasses) timer.printReport(dumps);
  return succeeded;
}

/// Executes `commandLine.action`, and returns whether it succeeded.
bool runAction(CommandLine commandLine, PassTimer& timer) {
  switch (commandLine.action) {
    case Action::ShowHelp: writeOutput("-", getHelpText()); break;
    case Action::ShowVersion:
      writeOutput("-", "riptide " RIPTIDE_VERSION " (reads LLVM " LLVM_VERSION_STRING " IR)\n");
      break;
    case Action::ListProcessors: writeOutput("-", listProcessors()); break;
    case Action::ListFeatures: writeOutput("-", listFeatures()); break;
    case Action::Compile: return compileInputs(commandLine, timer);
  }
  return true;
}

}  // namespace
}  // namespace riptide::tool

int main(int argc, char** argv) {
  using namespace riptide::tool;
  riptide::PassTimer timer;
  configureHeap();
  std::signal(SIGXFSZ, SIG_IGN);
  // LLVM's Support library is built without exceptions, so a failed write or allocation cannot be caught.
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) { exitWithError(reason); });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { exitWithError("out of memory"); });
  std::set_new_handler([] { exitWithError("out of memory"); });
  try {
    // _Exit skips the unnecessary destructors of LLVM's static objects.
    std::_Exit(runAction(parseCommandLine(argc, argv), timer) ? EXIT_SUCCESS : EXIT_FAILURE);
  } catch (const std::exception& error) {
    exitWithError(error.what());
  }
}
