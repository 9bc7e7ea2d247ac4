// riptide-opt: runs named passes on the text of functions, for tests and for debugging. See docs/ir-syntax.md.
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/MemoryBuffer.h>

#include "driver/function_text.h"
#include "driver/module_job.h"
#include "driver/pipeline.h"
#include "pass_runner.h"
#include "support/escape.h"
#include "support/output_file.h"

namespace riptide::opt {
namespace {

constexpr std::string_view kHelpText = R"(usage: riptide-opt [options] [FILE|-]

Reads functions in Riptide's text form or as LLVM IR, runs passes on them, and prints the result in the text form.
The input and the result of each pass are verified.

  --passes=A,B,...   run these passes, in this order
  --stop-after=PASS  first run the default pipeline up to and including PASS, or 'all' of it
  --round-trip       also run the passes with the function printed and parsed after each,
                     and fail unless the result is the same
  --list-passes      print each pass with its input and output stages
  -mtriple=TRIPLE, -mcpu=NAME, -mattr=LIST
                     the target, as for riptide; these override the input
  -O0, -O1, -O2, -O3 the level of the default pipeline (default -O2)
  -o FILE            write to FILE instead of standard output
)";

struct CommandLine {
  driver::Options options;
  PassSelection selection;
  std::optional<std::string> inputPath;
  std::string outputPath = "-";
  bool showsHelp = false;
  bool listsPasses = false;
};

CommandLine parseCommandLine(std::span<char*> arguments) {
  CommandLine commandLine;
  driver::Options& options = commandLine.options;
  PassSelection& selection = commandLine.selection;
  options.verify = true;
  for (size_t index = 1; index < arguments.size(); ++index) {
    llvm::StringRef argument = arguments[index];
    if (argument == "--help" || argument == "-h") {
      commandLine.showsHelp = true;
    } else if (argument == "--list-passes") {
      commandLine.listsPasses = true;
    } else if (argument == "--round-trip") {
      selection.roundTrips = true;
    } else if (argument.consume_front("--passes=")) {
      for (llvm::StringRef name : llvm::split(argument, ',')) {
        driver::checkPassName(name);
        selection.passes.emplace_back(name);
      }
    } else if (argument.consume_front("--stop-after=")) {
      selection.stopAfter = argument;
      if (selection.stopAfter != kAllPasses) driver::checkPassName(argument);
    } else if (argument.consume_front("-mtriple=")) {
      options.input.triple = argument;
    } else if (argument.consume_front("-mcpu=")) {
      options.cpu = argument;
    } else if (argument.consume_front("-mattr=")) {
      (options.attributes += ',') += argument;
    } else if (argument.size() == 3 && argument >= "-O0" && argument <= "-O3") {
      options.optLevel = argument.back() - '0';
    } else if (argument == "-o") {
      if (++index == arguments.size()) throw Error("-o requires a file name");
      commandLine.outputPath = arguments[index];
    } else if (argument.starts_with("-") && argument != "-") {
      throw Error("unknown option '" + argument.str() + "' (riptide-opt --help shows the options)");
    } else {
      if (commandLine.inputPath) throw Error("more than one input file: '" + argument.str() + "'");
      commandLine.inputPath = argument;
    }
  }
  return commandLine;
}

std::string listPasses() {
  std::vector<std::string> lines;
  for (const driver::Pass* pass : driver::getAllPasses()) {
    std::string line;
    llvm::raw_string_ostream(line) << llvm::left_justify(pass->name, 24) << getStageInfo(pass->inputStage).name
                                   << " -> " << getStageInfo(pass->outputStage).name << '\n';
    if (!llvm::is_contained(lines, line)) lines.push_back(line);
  }
  return llvm::join(lines, "");
}

struct Result {
  std::string text;
  std::string assembly;  // of the whole module, if it came from LLVM IR and every function was encoded
};

void appendFunction(const driver::FunctionContext& context, std::string& text) {
  llvm::raw_string_ostream stream(text);
  if (text.empty()) driver::printTarget(context.getModule().output, stream);
  driver::printFunction(context, stream << '\n');
}

Result processTextModule(llvm::MemoryBufferRef input, const driver::Options& options,
                         const PassSelection& selection) {
  object::Module module;
  const text::Reader reader(input.getBuffer(), input.getBufferIdentifier());
  std::vector<text::Reader> functions =
      driver::parseModule(reader, {options.input.triple, options.cpu, options.attributes}, module);
  driver::ModuleContext moduleContext{
      .options = options, .output = module, .isInlined = std::vector<bool>(functions.size(), true)};
  driver::FunctionContext context;
  Result result;
  for (uint32_t index = 0; index < functions.size(); ++index) {
    context.beginFunction(moduleContext, index);
    driver::parseFunction(functions[index], context);
    reader.reportErrorsAt(functions[index].getPosition(), [&] { runSelectedPasses(selection, context); });
    appendFunction(context, result.text);
  }
  return result;
}

Result processLlvmModule(llvm::MemoryBufferRef input, const driver::Options& options, PassSelection selection) {
  if (selection.stopAfter.empty() && (selection.passes.empty() || selection.passes[0] != "import"))
    selection.stopAfter = "import";
  driver::ModuleJob job(
      frontend::ModuleReader::createFromMemory(input.getBuffer(), input.getBufferIdentifier(), options.input),
      options);
  Result result;
  bool isEncoded = true;
  job.visitFunctions([&](driver::FunctionContext& context) {
    runSelectedPasses(selection, context);
    appendFunction(context, result.text);
    isEncoded = isEncoded && context.stage == driver::Stage::Encoded;
  });
  if (isEncoded) result.assembly = job.writeOutput().bytes;
  return result;
}

/// Numbers the values in `text` by first occurrence. The parser numbers constants and instructions without a result
/// last, so the values that a later pass creates get other numbers after a round trip.
std::string renumberValues(llvm::StringRef text) {
  llvm::StringMap<unsigned> numbers;
  std::string result;
  for (size_t sigil = text.find('%'); sigil != llvm::StringRef::npos; sigil = text.find('%')) {
    const llvm::StringRef name = text.substr(sigil + 1).take_while(llvm::isDigit);
    result += text.take_front(sigil + 1);
    result += std::to_string(numbers.try_emplace(name, numbers.size()).first->second);
    text = text.substr(sigil + 1 + name.size());
    if (text.split('%').first.contains("\nfunction ")) numbers.clear();
  }
  return result += text;
}

std::string runPasses(const CommandLine& commandLine) {
  const std::string path = commandLine.inputPath.value_or("-");
  const auto input = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!input) throw Error("cannot read '" + path + "': " + input.getError().message());
  const auto processModule = [&](bool roundTrips) {
    PassSelection selection = commandLine.selection;
    selection.roundTrips = roundTrips;
    return driver::isTextModule((*input)->getBuffer()) ? processTextModule(**input, commandLine.options, selection)
                                                       : processLlvmModule(**input, commandLine.options, selection);
  };
  const Result expected = processModule(false);
  if (!commandLine.selection.roundTrips) return expected.text;
  const Result actual = processModule(true);
  const std::string expectedText = renumberValues(expected.text) + expected.assembly;
  const std::string actualText = renumberValues(actual.text) + actual.assembly;
  if (actualText != expectedText)
    throw InternalError("the round trips change the result:" + describeDifference(expectedText, actualText));
  return expected.text;
}

}  // namespace
}  // namespace riptide::opt

int main(int argc, char** argv) {
  using namespace riptide;
  try {
    const opt::CommandLine commandLine = opt::parseCommandLine({argv, size_t(argc)});
    if (commandLine.showsHelp)
      writeOutput("-", opt::kHelpText);
    else
      writeOutput(commandLine.outputPath,
                  commandLine.listsPasses ? opt::listPasses() : opt::runPasses(commandLine));
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    llvm::errs() << "riptide-opt: error: " << escapeText(error.what(), TextKind::Message) << '\n';
    return EXIT_FAILURE;
  }
}
