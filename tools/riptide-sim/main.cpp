// riptide-sim: runs and checks AMD GPU code on the CPU. This file dispatches to the subcommand and reports errors.
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/raw_ostream.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "../riptide/heap.h"
#include "commands.h"
#include "support/escape.h"

namespace riptide::sim::tool {
namespace {

std::vector<Command*>& getCommands() {
  static std::vector<Command*> registered;
  return registered;
}

/// Hides the options that LLVM's libraries register, which have no effect in this tool.
void hideLibraryOptions() {
  for (auto& [name, option] : llvm::cl::getRegisteredOptions())
    if (name != "help" && name != "version") option->setHiddenFlag(llvm::cl::ReallyHidden);
}

const Command* findSelectedCommand() {
  for (const Command* command : getCommands())
    if (*command) return command;
  return nullptr;
}

int getErrorStatus() {
  const Command* command = findSelectedCommand();
  return command ? command->errorStatus : 1;
}

/// Handles LLVM's fatal errors, which include a failed write when standard output is flushed at exit.
[[noreturn]] void exitOnFatalError(void*, const char* reason, bool) {
  std::fprintf(stderr, "riptide-sim: error: %s\n", escapeText(reason, TextKind::Message).c_str());
  std::_Exit(getErrorStatus());
}

int runCommand(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);
  llvm::install_fatal_error_handler(exitOnFatalError);
  hideLibraryOptions();
  llvm::cl::SetVersionPrinter([](llvm::raw_ostream& out) { out << "riptide-sim " RIPTIDE_VERSION "\n"; });
  if (!llvm::cl::ParseCommandLineOptions(argc, argv, "Runs and checks AMD GPU code on the CPU\n", &llvm::errs()))
    return getErrorStatus();
  try {
    const Command* command = findSelectedCommand();
    if (!command) throw Error("no subcommand; see riptide-sim --help");
    return command->handler();
  } catch (const std::exception& error) {
    llvm::outs().flush();
    printError(error.what());
    return getErrorStatus();
  }
}

}  // namespace

Command::Command(const char* name, const char* description, int (*handler)(), int errorStatus)
    : SubCommand(name, description), handler(handler), errorStatus(errorStatus) {
  getCommands().push_back(this);
}

CodeObject loadCodeObjectFile(const std::string& path) {
  return parseFile(path, [](std::string_view contents) { return loadCodeObject(contents); });
}

llvm::raw_ostream& getTextOutput() {
  static EscapingStream stream(llvm::outs());
  return stream;
}

void printError(std::string_view message) {
  llvm::errs() << "riptide-sim: error: " << escapeText(message, TextKind::Message) << '\n';
}

}  // namespace riptide::sim::tool

int main(int argc, char** argv) {
  riptide::tool::configureHeap();
  return riptide::sim::tool::runCommand(argc, argv);
}
