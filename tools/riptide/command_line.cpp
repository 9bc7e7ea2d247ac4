// Option parsing: a table of the implemented flags, and lists of the llc flags that are ignored or rejected.
#include "command_line.h"

#include <getopt.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "support/error.h"
#include "support/output_file.h"
#include "support/spelling_suggestion.h"

namespace riptide::tool {
namespace {

using llvm::StringRef;

constexpr std::string_view kHelp = R"(Usage: riptide [options] [INPUT...]

Compiles LLVM IR (text or bitcode; standard input without INPUT) for an AMD GPU.
Options take one dash or two, as llc's do.

  -o FILE                    the output of a single INPUT; '-' is standard output
                             (default: INPUT with .s, .o or .hsaco)
  -mtriple=TRIPLE            amdgcn-amd-amdhsa, amdgcn-mesa-mesa3d, amdgcn-amd-amdpal, amdgcn or r600
                             (default: the module's)
  -march=amdgcn|r600         the plain triple for a module that has no triple
  -mcpu=NAME                 the processor (default: the functions' "target-cpu")
  -mattr=+A,-B               features, such as +wavefrontsize64, +cumode or -xnack
  -filetype=asm|obj|hsaco|null
                             assembly (the default), an object, a loadable code object, or nothing
  -j N                       use N threads (default: chosen from the input size)
  -O0, -O1, -O2, -O3         -O0 runs only the required passes; the others run all passes (default: -O2)
  -relocation-model=MODEL    static, pic or dynamic-no-pic; the code is position-independent under each
  -amdhsa-code-object-version=4|5|6
                             used if the module does not specify one (default: 6)
  -denormal-fp-math=MODE, -denormal-fp-math-f32=MODE
                             ieee, preserve-sign, positive-zero or dynamic, for functions without the attribute
  -amdgpu-kernarg-preload-count=N
                             preload the first N arguments of each kernel

  --stats[=table|json]       print each function's registers, occupancy, memory, spills and size
  --explain FILE             write an HTML optimisation report
  --print-after=PASS|all     print each function to standard error after that pass
  --verify                   check the compiler's invariants after each pass
  --time-passes              use one thread, and print the time of each pass and the total to standard error
  --list-cpus                list the processors (also -mcpu=help)
  --list-features            list the features (also -mattr=help)
  --help, --version
)";

/// One occurrence of a flag, with its value.
struct Argument {
  StringRef flag;
  StringRef value;

  [[noreturn]] void throwInvalidValue(const llvm::Twine& expected) const {
    throw Error(("-" + flag + " takes " + expected + ", not '" + value + "'").str());
  }

  /// Returns the index of `value` in `choices`. Throws Error if it is not one of them.
  unsigned parseChoice(std::initializer_list<StringRef> choices) const {
    const auto* found = std::ranges::find(choices, value);
    if (found == choices.end()) throwInvalidValue(llvm::join(choices, " or "));
    return found - choices.begin();
  }

  bool parseBoolean() const { return value.empty() || parseChoice({"false", "true", "0", "1"}) % 2 == 1; }

  unsigned parseUnsigned() const {
    unsigned result = 0;
    if (value.getAsInteger(10, result)) throwInvalidValue("a number");
    return result;
  }

  std::string parseDenormalMode() const {
    parseChoice({"ieee", "preserve-sign", "positive-zero", "dynamic"});
    return value.str();
  }
};

void setOutput(CommandLine& commandLine, Argument argument) {
  if (argument.value.empty()) argument.throwInvalidValue("a file name");
  commandLine.outputs = {argument.value.str()};
}

void setReport(CommandLine& commandLine, Argument argument) {
  if (argument.value.empty()) argument.throwInvalidValue("a file name");
  commandLine.reportPath = argument.value;
  commandLine.options.explain = true;
}

void setArchitecture(CommandLine& commandLine, Argument argument) {
  argument.parseChoice({"amdgcn", "r600"});
  commandLine.options.input.fallbackTriple = argument.value;
}

void setProcessor(CommandLine& commandLine, Argument argument) {
  if (argument.value == "help") commandLine.action = Action::ListProcessors;
  commandLine.options.cpu = argument.value;
}

void addFeatures(CommandLine& commandLine, Argument argument) {
  if (argument.value == "help") commandLine.action = Action::ListFeatures;
  (commandLine.options.attributes += ',') += argument.value;
}

void setFileType(CommandLine& commandLine, Argument argument) {
  using enum object::OutputKind;
  commandLine.options.outputKind =
      std::array{Assembly, Object, Loadable, Null}[argument.parseChoice({"asm", "obj", "hsaco", "null"})];
}

void setRelocationModel(CommandLine& commandLine, Argument argument) {
  commandLine.options.relocationModel =
      driver::RelocationModel(argument.parseChoice({"static", "pic", "dynamic-no-pic"}));
}

void setThreads(CommandLine& commandLine, Argument argument) {
  // Admits any practical core count, and rejects a mistyped value before threads exhaust memory.
  constexpr unsigned kMaxThreadCount = 1024;
  commandLine.options.threads = argument.parseUnsigned();
  if (commandLine.options.threads > kMaxThreadCount)
    argument.throwInvalidValue("at most " + llvm::Twine(kMaxThreadCount));
}

void setStatistics(CommandLine& commandLine, Argument argument) {
  commandLine.statistics =
      argument.value.empty() ? RIPTIDE_TABLE : riptide_style(argument.parseChoice({"table", "json"}));
}

void addPassesToPrint(CommandLine& commandLine, Argument argument) {
  for (const StringRef pass : llvm::split(argument.value, ','))
    commandLine.options.printAfter.push_back(pass.str());
}

template <Action action>
void setAction(CommandLine& commandLine, Argument) {
  commandLine.action = action;
}

struct Flag {
  const char* name;
  int argumentKind;  // getopt's no_argument, required_argument or optional_argument
  void (*apply)(CommandLine&, Argument);
};

constexpr Flag kFlags[] = {
    {"o", required_argument, setOutput},
    {"O", required_argument,
     [](CommandLine& commandLine, Argument argument) {
       commandLine.options.optLevel = argument.parseChoice({"0", "1", "2", "3"});
     }},
    {"j", required_argument, setThreads},
    {"mtriple", required_argument,
     [](CommandLine& commandLine, Argument argument) { commandLine.options.input.triple = argument.value; }},
    {"march", required_argument, setArchitecture},
    {"mcpu", required_argument, setProcessor},
    {"mattr", required_argument, addFeatures},
    {"filetype", required_argument, setFileType},
    {"relocation-model", required_argument, setRelocationModel},
    {"amdhsa-code-object-version", required_argument,
     [](CommandLine& commandLine, Argument argument) {
       commandLine.options.codeObjectVersion = 4 + argument.parseChoice({"4", "5", "6"});
     }},
    {"denormal-fp-math", required_argument,
     [](CommandLine& commandLine, Argument argument) {
       commandLine.options.input.denormalMode = argument.parseDenormalMode();
     }},
    {"denormal-fp-math-f32", required_argument,
     [](CommandLine& commandLine, Argument argument) {
       commandLine.options.input.denormalModeF32 = argument.parseDenormalMode();
     }},
    {"amdgpu-kernarg-preload-count", required_argument,
     [](CommandLine& commandLine, Argument argument) {
       commandLine.options.input.preloadedArgumentCount = argument.parseUnsigned();
     }},
    {"stats", optional_argument, setStatistics},
    {"explain", required_argument, setReport},
    {"print-after", required_argument, addPassesToPrint},
    {"print-after-all", no_argument,
     [](CommandLine& commandLine, Argument) { commandLine.options.printAfter.emplace_back("all"); }},
    {"verify", optional_argument,
     [](CommandLine& commandLine, Argument argument) { commandLine.options.verify = argument.parseBoolean(); }},
    {"time-passes", optional_argument,
     [](CommandLine& commandLine, Argument argument) { commandLine.timesPasses = argument.parseBoolean(); }},
    {"list-cpus", no_argument, setAction<Action::ListProcessors>},
    {"list-features", no_argument, setAction<Action::ListFeatures>},
    {"h", no_argument, setAction<Action::ShowHelp>},
    {"help", no_argument, setAction<Action::ShowHelp>},
    {"version", no_argument, setAction<Action::ShowVersion>},
    // These accept only the values that require no change in behaviour.
    {"x", required_argument, [](CommandLine&, Argument argument) { argument.parseChoice({"ir"}); }},
    {"fp-contract", required_argument,
     [](CommandLine&, Argument argument) { argument.parseChoice({"on", "fast"}); }},
    {"frame-pointer", required_argument, [](CommandLine&, Argument argument) { argument.parseChoice({"none"}); }},
};

// clang-format off
/// These flags configure LLVM internals, or permit an optimisation without requiring it.
constexpr const char* kIgnoredSwitches[] = {
    "amdgpu-bypass-slow-div", "amdgpu-codegenprepare-widen-constant-loads", "amdgpu-dpp-combine",
    "amdgpu-early-ifcvt", "amdgpu-early-inline-all", "amdgpu-enable-delay-alu", "amdgpu-enable-lower-module-lds",
    "amdgpu-enable-vopd", "amdgpu-function-calls", "amdgpu-internalize-symbols", "amdgpu-ir-lower-kernel-arguments",
    "amdgpu-load-store-vectorizer", "amdgpu-opt-exec-mask-pre-ra", "amdgpu-opt-vgpr-liverange",
    "amdgpu-scalar-ir-passes", "amdgpu-scalarize-global-loads", "amdgpu-sdwa-peephole", "amdgpu-spill-sgpr-to-vgpr",
    "amdgpu-spill-vgpr-to-agpr", "amdgpu-use-aa-in-codegen", "amdgpu-use-amdgpu-trackers", "amdgpu-vgpr-index-mode",
    "asm-verbose", "data-sections", "disable-block-placement", "disable-lsr", "disable-machine-licm",
    "disable-machine-sink", "disable-promote-alloca-to-lds", "disable-promote-alloca-to-vector", "disable-verify",
    "enable-amdgpu-aa", "enable-ipra", "enable-misched", "enable-new-pm", "enable-no-infs-fp-math",
    "enable-no-nans-fp-math", "enable-no-signed-zeros-fp-math", "enable-no-trapping-fp-math", "enable-post-misched",
    "enable-unsafe-fp-math", "fast-isel", "function-sections", "global-isel", "new-reg-bank-select",
    "show-mc-encoding", "simplifycfg-require-and-preserve-domtree", "structurizecfg-skip-uniform-regions",
    "verify-coalescing", "verify-each", "verify-machineinstrs", "verify-misched", "verify-regalloc",
};
constexpr const char* kIgnoredSettings[] = {
    "amdgpu-atomic-optimizer-strategy", "amdgpu-lower-module-lds-strategy", "amdgpu-promote-alloca-to-vector-limit",
    "amdgpu-sched-strategy", "code-model", "global-isel-abort", "misched", "pre-RA-sched", "sgpr-regalloc",
    "vgpr-regalloc", "wwm-regalloc",
};
// clang-format on

/// These flags refer to LLVM's passes or machine IR.
constexpr const char* kRejectedFlags[] = {"run-pass",   "passes",      "start-after",  "start-before",
                                          "stop-after", "stop-before", "print-before", "simplify-mir",
                                          "debug-pass", "debug-only"};

void ignoreFlag(CommandLine&, Argument) {}

void rejectFlag(CommandLine&, Argument argument) {
  throw Error("-" + argument.flag.str() + " cannot apply: Riptide has neither LLVM's passes nor its machine IR");
}

std::vector<Flag> getAllFlags() {
  std::vector<Flag> flags(std::begin(kFlags), std::end(kFlags));
  for (const char* name : kIgnoredSwitches) flags.push_back({name, optional_argument, ignoreFlag});
  for (const char* name : kIgnoredSettings) flags.push_back({name, required_argument, ignoreFlag});
  for (const char* name : kRejectedFlags) flags.push_back({name, optional_argument, rejectFlag});
  return flags;
}

[[noreturn]] void throwUnknownFlag(StringRef token) {
  std::vector<std::string_view> names;
  for (const Flag& flag : getAllFlags())
    if (StringRef(flag.name).size() > 1) names.emplace_back(flag.name);
  const StringRef name = token.ltrim('-');
  throw Error("unknown option '" + token.str() + "'" +
              suggestSpelling(name.split('=').first, names, " (riptide --help lists the options)",
                              token.drop_back(name.size())));
}

std::string getDefaultOutputPath(StringRef input, object::OutputKind kind) {
  using enum object::OutputKind;
  if (kind == Null) return "";
  if (input == "-") return "-";
  if (!input.consume_back(".ll")) input.consume_back(".bc");
  return input.str() + (kind == Object ? ".o" : kind == Loadable ? ".hsaco" : ".s");
}

/// Rejects options that require a single input, and inputs with the same output path, whose writes would race.
void checkMultipleInputs(const CommandLine& commandLine) {
  if (commandLine.options.explain) throw Error("--explain takes one input");
  llvm::StringMap<StringRef> inputByOutput;
  for (const auto& [input, output] : llvm::zip(commandLine.inputs, commandLine.outputs)) {
    if (input == "-") throw Error("standard input cannot be one of several inputs");
    if (output.empty()) continue;
    const auto [other, isNew] =
        inputByOutput.try_emplace(std::filesystem::path(output).lexically_normal().native(), input);
    if (!isNew)
      throw Error("'" + other->second.str() + "' and '" + input + "' would both be written to '" + output + "'");
  }
}

void resolveFilePaths(CommandLine& commandLine) {
  if (commandLine.inputs.empty()) commandLine.inputs = {"-"};
  const bool hasExplicitOutput = !commandLine.outputs.empty();
  if (hasExplicitOutput && commandLine.inputs.size() > 1)
    throw Error("-o names one output, but there is more than one input: '" + commandLine.inputs[0] + "' and '" +
                commandLine.inputs[1] + "'");
  for (const std::string& input : commandLine.inputs) {
    if (input.ends_with(".mir"))
      throw Error("'" + input + "' is machine IR, which cannot be compiled; give LLVM IR");
    if (!hasExplicitOutput)
      commandLine.outputs.push_back(getDefaultOutputPath(input, commandLine.options.outputKind));
  }
  if (commandLine.inputs.size() > 1) checkMultipleInputs(commandLine);
  if (commandLine.action != Action::Compile) return;
  std::vector<std::string> outputPaths = commandLine.outputs;
  outputPaths.push_back(commandLine.reportPath);
  if (commandLine.statistics && commandLine.outputs[0] != "-") outputPaths.emplace_back("-");
  checkOutputPaths(commandLine.inputs, outputPaths);
}

}  // namespace

CommandLine parseCommandLine(int argc, char** argv) {
  constexpr int kLongFlag = 0;
  constexpr int kInput = 1;
  const std::vector<Flag> flags = getAllFlags();
  std::vector<option> table;
  for (const Flag& flag : flags) table.push_back({flag.name, flag.argumentKind, nullptr, kLongFlag});
  table.push_back({});

  CommandLine commandLine;
  while (optind < argc) {
    const StringRef token = argv[optind];
    int index = 0;
    // "-" preserves argument order, ":" suppresses getopt's diagnostics, and "O:j:" accepts -O2 and -j4.
    const int optionCode = getopt_long_only(argc, argv, "-:O:j:", table.data(), &index);
    if (optionCode == -1) break;
    if (optionCode == kInput) {
      commandLine.inputs.emplace_back(optarg);
      continue;
    }
    if (optionCode == ':') throw Error(token.str() + " needs a value");
    const bool isShortOption = optionCode == 'O' || optionCode == 'j';
    const Flag& flag = isShortOption ? *std::ranges::find(flags, token.substr(1, 1), &Flag::name) : flags[index];
    // Reject getopt's prefix matches, which would confuse one llc flag with another.
    if (!isShortOption && (optionCode != kLongFlag || token.ltrim('-').split('=').first != flag.name))
      throwUnknownFlag(token);
    flag.apply(commandLine, {flag.name, StringRef(optarg).ltrim(isShortOption ? "=" : "")});
  }
  commandLine.inputs.insert(commandLine.inputs.end(), argv + std::min(optind, argc), argv + argc);
  resolveFilePaths(commandLine);
  return commandLine;
}

std::string_view getHelpText() { return kHelp; }

}  // namespace riptide::tool
