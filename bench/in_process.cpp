// Measures the time from an llvm::Module to an in-memory object, for Riptide and for LLVM's code generator, which
// only this benchmark links. As in a graphics driver, LLVM's target machine and pass manager are reused across
// calls.
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <cmath>
#include <ctime>
#include <map>

#include "riptide/llvm.h"

namespace {

namespace cl = llvm::cl;

cl::opt<std::string> inputDirectory(cl::Positional, cl::Required, cl::desc("<directory containing cases.tsv>"));
cl::opt<unsigned> repeatCount("repeats", cl::init(3),
                              cl::desc("Number of warm runs per case; the minimum time is reported"));
cl::opt<unsigned> stride("stride", cl::init(1), cl::desc("Run only every Nth case"));
cl::opt<bool> skipsLlvm("riptide-only", cl::desc("Skip LLVM's code generator, for example when profiling"));

struct BenchmarkCase {
  std::string file, triple, cpu, attributes;
};

[[noreturn]] void exitWithError(const llvm::Twine& message) {
  llvm::errs() << "in-process: " << message << '\n';
  std::exit(1);
}

std::vector<BenchmarkCase> readCases() {
  const auto table = llvm::MemoryBuffer::getFile(inputDirectory + "/cases.tsv");
  if (!table) exitWithError(inputDirectory + "/cases.tsv: " + table.getError().message());
  std::vector<BenchmarkCase> cases;
  for (llvm::line_iterator line(**table); !(++line).is_at_end();) {
    llvm::SmallVector<llvm::StringRef> columns;
    line->rtrim('\r').split(columns, '\t');
    columns.resize(4);
    if (line.line_number() % stride == 0)
      cases.push_back({columns[0].str(), columns[1].str(), columns[2].str(), columns[3].str()});
  }
  return cases;
}

class LlvmBackEnd {
 public:
  explicit LlvmBackEnd(const BenchmarkCase& benchmarkCase) {
    std::string error;
    const llvm::Triple triple(benchmarkCase.triple);
    const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
    if (target == nullptr) exitWithError(error);
    machine_.reset(
        target->createTargetMachine(triple, benchmarkCase.cpu, benchmarkCase.attributes, {}, std::nullopt));
    machine_->addPassesToEmitFile(passes_, stream_, nullptr, llvm::CodeGenFileType::ObjectFile);
  }

  void compileModule(llvm::Module& module) {
    object_.clear();
    module.setDataLayout(machine_->createDataLayout());
    passes_.run(module);
  }

 private:
  std::unique_ptr<llvm::TargetMachine> machine_;
  llvm::SmallString<0> object_;
  llvm::raw_svector_ostream stream_{object_};
  llvm::legacy::PassManager passes_;
};

double getCpuSeconds() {
  timespec now{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return double(now.tv_sec) + 1e-9 * double(now.tv_nsec);
}

struct Timing {
  double coldSeconds = 0, warmSeconds = HUGE_VAL;
  unsigned instructionCount = 0;
};

/// Times `compileModule`. Each call receives a newly parsed module, because both compilers modify their input.
Timing measureCompileTime(const BenchmarkCase& benchmarkCase,
                          llvm::function_ref<void(llvm::Module&)> compileModule) {
  Timing timing;
  for (unsigned call = 0; call <= repeatCount; ++call) {
    llvm::LLVMContext context;
    llvm::SMDiagnostic error;
    const auto module = llvm::parseIRFile(inputDirectory + "/" + benchmarkCase.file, error, context);
    if (!module) exitWithError(benchmarkCase.file + ": " + error.getMessage());
    timing.instructionCount = module->getInstructionCount();
    const double start = getCpuSeconds();
    compileModule(*module);
    const double seconds = getCpuSeconds() - start;
    if (call == 0) timing.coldSeconds = seconds;
    timing.warmSeconds = std::min(timing.warmSeconds, seconds);
  }
  return timing;
}

}  // namespace

int main(int argc, char** argv) {
  cl::ParseCommandLineOptions(argc, argv);
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMInitializeAMDGPUAsmParser();

  const std::vector<BenchmarkCase> cases = readCases();
  std::map<std::string, LlvmBackEnd> backEnds;
  double logSpeedupSum = 0, logCostSum = 0, minSpeedup = HUGE_VAL;
  llvm::outs() << "  riptide ms     llvm ms   ratio  instructions\n";
  for (const BenchmarkCase& benchmarkCase : cases) {
    const Timing riptideTiming = measureCompileTime(benchmarkCase, [&](llvm::Module& module) {
      const riptide::Result result = riptide::compile(module, {.cpu = benchmarkCase.cpu.c_str(),
                                                               .features = benchmarkCase.attributes.c_str(),
                                                               .triple = benchmarkCase.triple.c_str(),
                                                               .format = RIPTIDE_OBJECT,
                                                               .threads = 1});
      if (result->status != RIPTIDE_OK) exitWithError(benchmarkCase.file + ": " + result->message);
    });
    const Timing llvmTiming =
        skipsLlvm ? riptideTiming : measureCompileTime(benchmarkCase, [&](llvm::Module& module) {
          backEnds.try_emplace(benchmarkCase.triple + benchmarkCase.cpu + benchmarkCase.attributes, benchmarkCase)
              .first->second.compileModule(module);
        });
    if (&benchmarkCase == cases.data())
      llvm::outs() << llvm::format("%12.3f%12.3f%8.1f  the first call of the process\n",
                                   1e3 * riptideTiming.coldSeconds, 1e3 * llvmTiming.coldSeconds,
                                   llvmTiming.coldSeconds / riptideTiming.coldSeconds);
    llvm::outs() << llvm::format("%12.3f%12.3f%8.1f%14u  ", 1e3 * riptideTiming.warmSeconds,
                                 1e3 * llvmTiming.warmSeconds, llvmTiming.warmSeconds / riptideTiming.warmSeconds,
                                 riptideTiming.instructionCount)
                 << benchmarkCase.file << '\n';
    logSpeedupSum += std::log(llvmTiming.warmSeconds / riptideTiming.warmSeconds);
    logCostSum += std::log(1e6 * riptideTiming.warmSeconds / riptideTiming.instructionCount);
    minSpeedup = std::min(minSpeedup, llvmTiming.warmSeconds / riptideTiming.warmSeconds);
  }
  llvm::outs() << llvm::format(
      "warm: %.1f times as fast (geometric mean), %.1f at worst; %.2f us per instruction\n",
      std::exp(logSpeedupSum / double(cases.size())), minSpeedup, std::exp(logCostSum / double(cases.size())));
}
