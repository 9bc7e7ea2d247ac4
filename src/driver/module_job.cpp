// The module's lock guards only the queue. No pass waits for another thread: the queue hands out a function only
// after the callees that it depends on are compiled.
#include "driver/module_job.h"

#include <llvm/Support/Threading.h>

#include "driver/pass_manager.h"
#include "object/line_tables.h"
#include "object/writer.h"

namespace riptide::driver {
namespace {

/// Starting a thread and faulting in its pages costs about a millisecond, a few percent of the time that this many
/// LLVM instructions take to compile.
constexpr size_t kMinInstCountPerThread = 25'000;

/// Returns the number of threads, at most `availableCount`, that would reduce the time for `instCount`
/// instructions.
unsigned limitThreadCount(const Options& options, unsigned availableCount, size_t instCount) {
  if (options.needsSingleThread()) return 1;
  return options.threads != 0 ? availableCount
                              : std::clamp<size_t>(instCount / kMinInstCountPerThread, 1, availableCount);
}

import::ModuleImporter importModule(frontend::ModuleReader& reader, const Options& options,
                                    object::Module& output) {
  options.recordTime("read");
  // Decoding takes about a tenth of the compile time, so it needs that many more instructions to occupy a thread.
  constexpr size_t kDecodingSpeedRatio = 10;
  const auto chooseThreadCount = [&](size_t instCount) {
    if (options.threads == 1 || instCount / kDecodingSpeedRatio < 2 * kMinInstCountPerThread) return 1U;
    return limitThreadCount(options, llvm::hardware_concurrency(options.threads).compute_thread_count(),
                            instCount / kDecodingSpeedRatio);
  };
  return {reader,
          import::chooseTarget(reader.getModule(), options.cpu, options.attributes, options.codeObjectVersion),
          {options.explain, options.timer, chooseThreadCount},
          output};
}

}  // namespace

ModuleJob::ModuleJob(std::unique_ptr<frontend::ModuleReader> reader, const Options& options)
    : options_(options),
      reader_(std::move(reader)),
      globals_(importModule(*reader_, options, output_)),
      importer_(globals_, output_),
      callGraph_(import::buildCallGraph(globals_, output_, options.orderSeed)),
      moduleContext_{options, output_, &importer_, callGraph_.isIpraCandidate, callGraph_.isInlined},
      queue_(callGraph_) {
  options.recordTime("import-module");
  for (const std::string& name : options.printAfter)
    if (name != "all") checkPassName(name);
}

unsigned ModuleJob::chooseThreadCount(unsigned availableCount) const {
  const size_t functionCount = output_.functions.size();
  if (functionCount < 2) return 1;
  size_t instCount = 0;
  for (const source::Function* function : globals_.getDefinitions())
    instCount += source::estimateInstCount(globals_.getModule(), *function);
  return limitThreadCount(options_, std::min<size_t>(availableCount, functionCount), instCount);
}

bool ModuleJob::compileFunctions() {
  std::unique_lock lock(mutex_);
  for (;;) {
    if (const std::optional<uint32_t> index = queue_.takeReadyFunction()) {
      compileFunction(*index, lock);
      functionFinished_.notify_all();
      if (options_.progress) options_.progress(queue_.getCompiledCount(), output_.functions.size());
    } else if (queue_.hasRunningFunction() && queue_.hasPendingFunction()) {
      functionFinished_.wait(lock);
    } else {
      break;
    }
  }
  const bool reportsCompletion = !queue_.hasRunningFunction() && !isCompletionReported_;
  if (reportsCompletion) isCompletionReported_ = true;
  lock.unlock();
  if (!options_.skipTeardown) FunctionContext::releaseForCurrentThread();
  return reportsCompletion;
}

void ModuleJob::compileFunction(uint32_t index, std::unique_lock<std::mutex>& lock) {
  lock.unlock();
  std::exception_ptr failure;
  try {
    const Pipeline& pipeline = getPipeline(output_.target, output_.functions[index]);
    FunctionContext& context = FunctionContext::getForCurrentThread();
    context.beginFunction(moduleContext_, index);
    options_.recordTime("free");
    context.sourceBody = globals_.loadBody(index);
    runPasses(pipeline.importPasses, context);
    runCodeGenPasses(pipeline, context);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  if (!failure)
    queue_.markCompiled(index);
  else if (queue_.markFailed(index))
    firstFailure_ = failure;
}

void ModuleJob::visitFunctions(llvm::function_ref<void(FunctionContext&)> visit) {
  FunctionContext context;
  for (uint32_t index : callGraph_.bottomUpOrder) {
    context.beginFunction(moduleContext_, index);
    context.sourceBody = globals_.loadBody(index);
    visit(context);
  }
}

Output ModuleJob::writeOutput() {
  if (firstFailure_) std::rethrow_exception(firstFailure_);
  if (!output_.target.isVliw()) gcn::propagateResourceUsage(output_, moduleContext_.calls);
  object::addDebugSections(output_);
  std::string bytes = object::writeModule(output_, options_.outputKind);
  options_.recordTime("serialize");
  if (options_.skipTeardown) static_cast<void>(reader_.release());
  reader_.reset();
  options_.recordTime("free");
  return {std::move(bytes), std::move(output_)};
}

}  // namespace riptide::driver
