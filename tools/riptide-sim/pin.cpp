// riptide-sim pin: determinises a module, so that all correct compilations compute the same results.
#include "difftest/determinize.h"

#include "commands.h"

namespace riptide::sim::tool {
namespace {

namespace cl = llvm::cl;

int runPin();

Command command("pin", "Make a module deterministic by refining undefined and implementation-defined behaviour",
                runPin);
cl::opt<std::string> inputPath(cl::Positional, cl::Required, cl::desc("INPUT"), cl::sub(command));
cl::opt<std::string> outputPath("o", cl::desc("Output file (default: standard output)"), cl::value_desc("OUT.ll"),
                                cl::init("-"), cl::sub(command));
cl::opt<std::string> triple("mtriple", cl::desc("Replace the module's triple"), cl::sub(command));
cl::opt<bool> instrumentsComparisons("watch", cl::desc("Also instrument the operands of equality comparisons"),
                                     cl::sub(command));

int runPin() {
  checkOutputPaths({&inputPath.getValue(), 1}, {&outputPath.getValue(), 1});
  writeOutput(outputPath, difftest::determinizeModule(inputPath, triple, instrumentsComparisons));
  return 0;
}

}  // namespace
}  // namespace riptide::sim::tool
