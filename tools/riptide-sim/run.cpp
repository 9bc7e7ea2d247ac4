// riptide-sim run: runs the cases of a launch file, and verifies, prints or dumps their buffers.
#include <llvm/Support/Format.h>
#include <llvm/Support/raw_ostream.h>

#include <ctime>
#include <variant>

#include "commands.h"
#include "sim/r600/launch.h"
#include "sim/timing/timing.h"

namespace riptide::sim::tool {
namespace {

namespace cl = llvm::cl;

int runLaunches();

Command command("run", "Run the kernel launches in a launch file", runLaunches);
cl::opt<std::string> objectPath(cl::Positional, cl::Required, cl::desc("CODE_OBJECT"), cl::sub(command));
cl::opt<std::string> casesPath(cl::Positional, cl::Required, cl::desc("CASES.json"), cl::sub(command));
cl::opt<std::string> dumpPath("dump",
                              cl::desc("Write the final buffer contents to this file instead of printing them"),
                              cl::value_desc("OUT.json"), cl::sub(command));
cl::opt<uint64_t> maxSteps("max-steps",
                           cl::desc("Stop a case after this many wave instructions (default 500 million)"),
                           cl::init(500'000'000), cl::sub(command));
cl::opt<bool> showStatistics("statistics", cl::desc("Print the number of wave instructions, and their rate"),
                             cl::sub(command));
cl::opt<bool> showModel("model", cl::desc("Print each case's instruction counts and modelled cycle count"),
                        cl::sub(command));

/// More elements show more of a buffer, on a longer line. --dump writes all of them.
constexpr size_t kMaxPrintedElements = 16;

void printBuffer(const LaunchArgument& buffer, size_t index) {
  const ElementType type = buffer.expectation
                               ? buffer.expectation->type
                               : buffer.type.value_or(*findElementType(buffer.bytes.size() % 4 ? "u8" : "u32"));
  const size_t count = buffer.bytes.size() / type.byteCount;
  getTextOutput() << "  argument " << index << ", " << count << " x " << type.name << ":";
  for (size_t i = 0; i < std::min(count, kMaxPrintedElements); ++i)
    getTextOutput() << ' ' << formatElement(type, buffer.bytes, i);
  getTextOutput() << (count > kMaxPrintedElements ? " ...\n" : "\n");
}

/// Prints the results of `launch`, and returns whether every buffer matches its expected contents.
bool reportResults(const Launch& launch) {
  bool hasExpectation = false, isCorrect = true;
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const LaunchArgument& argument = launch.arguments[i];
    if (!argument.expectation) continue;
    hasExpectation = true;
    if (const std::optional<std::string> mismatch = findMismatch(*argument.expectation, argument.bytes)) {
      printError(launch.name + ": argument " + std::to_string(i) + ": " + *mismatch);
      isCorrect = false;
    }
  }
  if (!dumpPath.empty()) return isCorrect;
  getTextOutput() << launch.name << (!hasExpectation ? ":\n" : isCorrect ? ": as expected\n" : ": WRONG\n");
  for (size_t i = 0; i < launch.arguments.size(); ++i)
    if (launch.arguments[i].kind == LaunchArgument::Kind::Buffer) printBuffer(launch.arguments[i], i);
  llvm::outs().flush();
  return isCorrect;
}

void printTiming(const std::string& name, const TimingModel::Statistics& statistics) {
  getTextOutput() << "model of " << name << ": waves=" << statistics.waveCount
                  << " instructions=" << statistics.getInstCount();
  for (const auto& [kind, count] : llvm::zip(kInstructionKinds, statistics.instCounts))
    getTextOutput() << ' ' << kind << '=' << count;
  getTextOutput() << " occupancy=" << statistics.occupancy << " latency=" << statistics.latencyCycles
                  << " cycles=" << statistics.totalCycles << '\n';
}

int runLaunches() {
  checkOutputPaths(std::array<std::string, 2>{objectPath, casesPath}, {&dumpPath.getValue(), 1});
  const auto object = parseFile(objectPath, [](const std::string& file) -> std::variant<CodeObject, r600::Object> {
    if (r600::isR600Object(file)) return r600::loadObject(file);
    return loadCodeObject(file);
  });
  const auto* gcn = std::get_if<CodeObject>(&object);
  if (showModel && gcn == nullptr) throw Error("--model is for gfx6 to gfx12");
  std::vector<Launch> launches = parseFile(casesPath, parseLaunchFile);
  const std::clock_t start = std::clock();
  uint64_t instructionCount = 0;
  bool isCorrect = true;
  for (Launch& launch : launches) {
    TimingModel timing;
    try {
      instructionCount += gcn != nullptr ? runLaunch(*gcn, launch, maxSteps, showModel ? &timing : nullptr)
                                         : runLaunch(std::get<r600::Object>(object), launch, maxSteps);
    } catch (const Error& error) {
      throw Error(launch.name + ": " + error.what());
    }
    isCorrect &= reportResults(launch);
    if (showModel) printTiming(launch.name, timing.getStatistics());
  }
  if (showStatistics) {
    const double microseconds = 1e6 * double(std::clock() - start) / CLOCKS_PER_SEC;
    llvm::errs() << instructionCount << " wave instructions, "
                 << llvm::format("%.1f", double(instructionCount) / microseconds)
                 << " million a second of CPU time\n";
  }
  if (!dumpPath.empty()) writeOutput(dumpPath, dumpBuffers(launches));
  return isCorrect ? 0 : 1;
}

}  // namespace
}  // namespace riptide::sim::tool
