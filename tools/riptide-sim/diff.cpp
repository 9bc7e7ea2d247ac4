// riptide-sim diff: runs each function of a module from two objects, and compares their observable effects.
#include <llvm/Support/raw_ostream.h>

#include <algorithm>

#include "commands.h"
#include "difftest/compare.h"
#include "difftest/r600_compare.h"
#include "frontend/module_reader.h"

namespace riptide::sim::tool {
namespace {

namespace cl = llvm::cl;
using difftest::Candidate;
using difftest::DiffOptions;
using difftest::Verdict;

constexpr int kSame = 0, kDifferent = 1, kInconclusive = 2;
constexpr DiffOptions kDefaults;

int runDiff();

Command command("diff", "Compare the behaviour of the functions in two code objects", runDiff, kInconclusive);
cl::opt<std::string> inputPath(cl::Positional, cl::Required, cl::desc("INPUT"), cl::sub(command));
cl::opt<std::string> firstPath(cl::Positional, cl::Required, cl::desc("A.o"), cl::sub(command));
cl::opt<std::string> secondPath(cl::Positional, cl::Required, cl::desc("B.o"), cl::sub(command));
cl::list<std::string> onlyFunctions("function", cl::desc("Compare only this function; may be repeated"),
                                    cl::value_desc("NAME"), cl::sub(command));
cl::opt<uint64_t> firstSeed("seed", cl::desc("The first seed (default 0)"), cl::sub(command));
cl::opt<unsigned> trialCount("trials", cl::desc("Number of seeds to run (default: limited by a cost budget)"),
                             cl::init(kDefaults.trialCount), cl::sub(command));
cl::opt<uint64_t> maxSteps("max-steps", cl::desc("Limit on wave instructions per trial (default 300000)"),
                           cl::init(kDefaults.maxInstCount), cl::sub(command));
cl::opt<unsigned> waveSize("wave-size",
                           cl::desc("Wave size (32 or 64) of functions in objects without a kernel descriptor"),
                           cl::sub(command));
cl::opt<std::string> coveragePath(
    "reached", cl::desc("Write to FILE the instructions of A.o that executed with an active lane"),
    cl::value_desc("FILE"), cl::sub(command));

Candidate loadCandidate(const std::string& path) {
  return parseFile(path, [&](const std::string& contents) { return Candidate(path, contents); });
}

/// Returns whether an internal function is missing from `a` or `b`, as happens when it is inlined into all callers.
bool wasDropped(const difftest::Signature& signature, Candidate& a, Candidate& b) {
  return signature.isInternal &&
         !(a.getObject().findSymbol(signature.name) && b.getObject().findSymbol(signature.name));
}

std::string formatCoverage(Candidate& candidate) {
  std::string text;
  for (const unsigned size : {32, 64}) {
    const Program& program = candidate.getProgram(0, size);
    for (const DecodedInst& inst : program.getDecodedInsts())
      if (inst.wasExecutedWithActiveLanes) text += program.formatInst(inst) + "\n";
  }
  return text;
}

/// Prints a verdict for each selected function, and returns the exit status.
int compareAllFunctions(
    const frontend::ReaderOptions& options, const Target& target,
    llvm::function_ref<bool(const difftest::Signature&)> isDropped,
    llvm::function_ref<Verdict(const difftest::Signature&, const DiffOptions&)> compareSignature) {
  const auto reader = frontend::ModuleReader::createFromFile(inputPath, options);
  std::vector<difftest::Signature> signatures = difftest::readSignatures(*reader, target);
  std::erase_if(signatures, [&](const difftest::Signature& signature) {
    return onlyFunctions.empty() ? isDropped(signature) : !llvm::is_contained(onlyFunctions, signature.name);
  });
  for (const std::string& name : onlyFunctions)
    if (std::ranges::find(signatures, name, &difftest::Signature::name) == signatures.end())
      throw Error(inputPath + " does not define '" + name + "'");

  constexpr const char* kVerdictNames[] = {"same", "different", "inconclusive"};
  unsigned verdictCounts[std::size(kVerdictNames)] = {};
  for (const difftest::Signature& signature : signatures) {
    const Verdict verdict = compareSignature(signature, {firstSeed, trialCount, maxSteps, waveSize});
    ++verdictCounts[unsigned(verdict.kind)];
    getTextOutput() << kVerdictNames[unsigned(verdict.kind)] << ": " << signature.name << ": " << verdict.detail
                    << '\n';
    llvm::outs().flush();
  }
  const auto [sameCount, differentCount, inconclusiveCount] = verdictCounts;
  getTextOutput() << sameCount << " same, " << differentCount << " different, " << inconclusiveCount
                  << " inconclusive\n";
  if (differentCount != 0) return kDifferent;
  return sameCount != 0 ? kSame : kInconclusive;
}

int runR600Diff() {
  if (!coveragePath.empty()) throw Error("--reached is not supported for r600");
  const r600::Object a = parseFile(firstPath, r600::loadObject), b = parseFile(secondPath, r600::loadObject);
  return compareAllFunctions(
      {.triple = "r600"}, makeTarget("r600", a.processor->name, ""),
      [&](const difftest::Signature& signature) {
        return signature.isInternal && !(a.findEntryPoint(signature.name) && b.findEntryPoint(signature.name));
      },
      [&](const difftest::Signature& signature, const DiffOptions& options) {
        return compareFunction(signature, a, b, options);
      });
}

int runDiff() {
  checkOutputPaths(std::array<std::string, 3>{inputPath, firstPath, secondPath}, {&coveragePath.getValue(), 1});
  if (waveSize != 0 && waveSize != 32 && waveSize != 64)
    throw Error("--wave-size must be 32 or 64, not " + std::to_string(waveSize));
  if (r600::isR600Object(readFile(firstPath))) return runR600Diff();
  Candidate a = loadCandidate(firstPath), b = loadCandidate(secondPath);
  const int status = compareAllFunctions(
      {}, a.getObject().target, [&](const difftest::Signature& signature) { return wasDropped(signature, a, b); },
      [&](const difftest::Signature& signature, const DiffOptions& options) {
        return compareFunction(signature, a, b, options);
      });
  if (!coveragePath.empty()) writeOutput(coveragePath, formatCoverage(a));
  return status;
}

}  // namespace
}  // namespace riptide::sim::tool
