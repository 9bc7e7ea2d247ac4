// Compares Riptide's reader with LLVM's reader and verifier. See kUsage.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/Path.h>

#include <filesystem>
#include <map>

#include "benchmark.h"
#include "compare.h"
#include "mutate.h"
#include "support/error.h"

namespace {

using namespace riptide;
using namespace riptide::check_reader;

constexpr const char* kUsage = R"(usage: check-reader [OPTION...] PATH...
Reads each file, and each .ll and .bc file under each directory, with Riptide's reader and with LLVM's. Reports each
difference in the result or in validity, and exits with 1 if there is one.
  --print riptide|llvm  print the dump of one side
  --mutate COUNT        compare COUNT mutants, spread evenly over the inputs on which the readers agree
  --seed SEED           the seed of the mutations (default 1)
  --save DIRECTORY      write each reported mutant to DIRECTORY
  --benchmark           measure the CPU time to read and validate every body
  -v                    also report the differences that are not failures
)";

struct Options {
  std::vector<std::string> paths;
  ReadFunction* printedSide = nullptr;
  uint64_t mutantCount = 0;
  uint64_t seed = 1;
  std::string outputDirectory;
  bool isBenchmark = false;
  bool isVerbose = false;
};

void addPath(const std::string& path, std::vector<std::string>& paths) {
  if (!std::filesystem::is_directory(path)) return paths.push_back(path);
  const size_t oldSize = paths.size();
  for (const std::filesystem::path& file : std::filesystem::recursive_directory_iterator(path))
    if (file.extension() == ".ll" || file.extension() == ".bc") paths.push_back(file);
  std::sort(paths.begin() + ptrdiff_t(oldSize), paths.end());
}

Options parseOptions(llvm::ArrayRef<char*> arguments) {
  Options options;
  while (!arguments.empty()) {
    const std::string argument = arguments.consume_front();
    const auto takeValue = [&]() -> llvm::StringRef {
      if (arguments.empty()) throw Error(argument + " needs a value");
      return arguments.consume_front();
    };
    if (argument == "--print") {
      const llvm::StringRef side = takeValue();
      if (side != "riptide" && side != "llvm") throw Error("--print needs 'riptide' or 'llvm'");
      options.printedSide = side == "llvm" ? readWithLlvm : readWithRiptide;
    } else if (argument == "--mutate" || argument == "--seed") {
      if (!llvm::to_integer(takeValue(), argument == "--seed" ? options.seed : options.mutantCount))
        throw Error(argument + " needs an unsigned integer");
    } else if (argument == "--save") {
      options.outputDirectory = takeValue();
    } else if (argument == "--benchmark") {
      options.isBenchmark = true;
    } else if (argument == "-v") {
      options.isVerbose = true;
    } else if (argument.starts_with('-')) {
      throw Error("unknown option '" + argument + "'\n" + kUsage);
    } else {
      addPath(argument, options.paths);
    }
  }
  if (options.paths.empty()) throw Error(std::string("no input files\n") + kUsage);
  return options;
}

class Checker {
 public:
  explicit Checker(const Options& options) : options_(options) {}

  void checkFiles();
  void checkMutants();
  /// Returns whether there was no failure.
  bool printSummary() const;

 private:
  /// Returns whether `verdict` was printed.
  bool recordVerdict(const std::string& name, const Verdict& verdict);
  void saveMutant(const std::string& name, const Mutant& mutant) const;

  const Options& options_;
  std::map<std::string, unsigned> countsByKind_;
  unsigned inputCount_ = 0;
  unsigned failureCount_ = 0;
};

Verdict compareReaders(llvm::MemoryBufferRef input, const std::string* originalDump) {
  return compareResults(readInChildProcess(readWithRiptide, input), readInChildProcess(readWithLlvm, input),
                        originalDump);
}

bool Checker::recordVerdict(const std::string& name, const Verdict& verdict) {
  ++countsByKind_[verdict.kind];
  ++inputCount_;
  if (verdict.isFailure) ++failureCount_;
  if (!verdict.isFailure && (!options_.isVerbose || verdict.detail.empty())) return false;
  llvm::outs() << name << ": " << verdict.kind << '\n';
  constexpr unsigned kMaxDetailLines = 6;
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::StringRef(verdict.detail).split(lines, '\n', -1, /*KeepEmpty=*/false);
  lines.erase(llvm::unique(lines), lines.end());
  for (const llvm::StringRef line : llvm::ArrayRef(lines).take_front(kMaxDetailLines))
    llvm::outs() << "    " << line << '\n';
  return true;
}

void Checker::checkFiles() {
  for (const std::string& path : options_.paths) recordVerdict(path, compareReaders(*readFile(path), nullptr));
}

void Checker::saveMutant(const std::string& name, const Mutant& mutant) const {
  std::filesystem::create_directories(options_.outputDirectory);
  const std::string path = options_.outputDirectory + '/' + name;
  std::error_code error;
  llvm::raw_fd_ostream stream(path, error);
  if (error) throw Error("cannot write '" + path + "': " + error.message());
  stream << mutant.bytes;
}

void Checker::checkMutants() {
  uint64_t index = 0;
  for (const auto [pathIndex, path] : llvm::enumerate(options_.paths)) {
    // The mutants of a skipped input go to the next one.
    const uint64_t endIndex = options_.mutantCount * (pathIndex + 1) / options_.paths.size();
    if (index == endIndex) continue;
    const std::unique_ptr<llvm::MemoryBuffer> input = readFile(path);
    const ReadResult original = readInChildProcess(readWithRiptide, *input);
    if (input->getBufferSize() == 0 ||
        compareResults(original, readInChildProcess(readWithLlvm, *input), nullptr).kind != kEqualKind)
      continue;
    for (; index < endIndex; ++index) {
      std::seed_seq seeds{options_.seed, index};
      std::mt19937_64 generator(seeds);
      const Mutant mutant = createMutant(input->getBuffer(), generator);
      const std::string name = std::to_string(index) + '-' + llvm::sys::path::filename(path).str();
      const Verdict verdict = compareReaders({mutant.bytes, name}, &original.dump);
      if (recordVerdict(name + " (" + mutant.description + ')', verdict) && !options_.outputDirectory.empty())
        saveMutant(name, mutant);
    }
  }
  if (inputCount_ == 0) throw Error("no input to mutate: none gives equal dumps");
}

bool Checker::printSummary() const {
  for (const auto& [kind, count] : countsByKind_) llvm::outs() << llvm::format("%7u  ", count) << kind << '\n';
  llvm::outs() << inputCount_ << " inputs, " << failureCount_ << " failures\n";
  return failureCount_ == 0;
}

/// Reads in this process, so that a debugger can stop at a crash.
bool printDumps(const Options& options) {
  bool isValid = true;
  for (const std::string& path : options.paths) {
    const ReadResult result = options.printedSide(*readFile(path));
    llvm::outs() << result.dump;
    if (result.error.empty()) continue;
    llvm::errs() << path << ": " << result.error << '\n';
    isValid = false;
  }
  return isValid;
}

bool runCommand(const Options& options) {
  if (options.printedSide != nullptr) return printDumps(options);
  if (options.isBenchmark) {
    runBenchmark(options.paths);
    return true;
  }
  Checker checker(options);
  if (options.mutantCount != 0)
    checker.checkMutants();
  else
    checker.checkFiles();
  return checker.printSummary();
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return runCommand(parseOptions({argv + 1, argv + argc})) ? 0 : 1;
  } catch (const std::exception& error) {
    llvm::errs() << "check-reader: " << error.what() << '\n';
    return 2;
  }
}
