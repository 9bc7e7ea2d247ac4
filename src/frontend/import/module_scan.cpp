#include "frontend/import/module_scan.h"

#include <llvm/Support/ThreadPool.h>

#include "frontend/import/attributes.h"
#include "frontend/import/source_map.h"
#include "support/pass_timer.h"

namespace riptide::import {
namespace {

using namespace source;

/// The memory of the bodies that wait for their compilation. Trades peak memory for the time to decode them again.
constexpr size_t kMaxRetainedBytes = 16 << 20;

bool isRoot(const Function& function) {
  return function.isDefinedForLinker() && (!function.hasLocalLinkage() || isEntryPoint(function));
}

}  // namespace

ModuleScan::ModuleScan(const frontend::ModuleReader& reader, const PrintfFunctions& printfFunctions,
                       const ScanOptions& options)
    : reader_(reader),
      module_(reader.getModule()),
      printfFunctions_(printfFunctions),
      keepsNames_(options.keepsNames),
      timer_(options.timer),
      hasLineTables_(findPrimarySourceFile(module_).has_value()),
      entries_(module_.globals.size()) {
  if (!needsScan()) {
    for (const Function* function : module_.functions) entries_[function->id].isReachable = isRoot(*function);
    return;
  }
  size_t instCount = 0;
  for (const Function* function : module_.functions)
    if (function->isDefinedForLinker()) instCount += estimateInstCount(module_, *function);
  scanReachableFunctions(options.chooseThreadCount(instCount));
  for (const Function* function : module_.functions)
    if (const std::exception_ptr& failure = entries_[function->id].failure) std::rethrow_exception(failure);
}

bool ModuleScan::needsScan() const {
  const auto isCallable = [](const Function* function) {
    return function->isDefinedForLinker() && !isEntryPoint(*function);
  };
  return hasLineTables_ || printfFunctions_.printf != nullptr || llvm::any_of(module_.functions, isCallable) ||
         llvm::any_of(llvm::make_pointee_range(module_.variables), isRuntimeHandle);
}

void ModuleScan::scanReachableFunctions(unsigned threadCount) {
  std::vector<const Function*> worklist;
  std::optional<llvm::DefaultThreadPool> pool;
  if (threadCount > 1) pool.emplace(llvm::hardware_concurrency(threadCount));
  const std::function<void(const Function&)> scheduleFunction = [&](const Function& function) {
    if (pool)
      pool->async([&] { scanFunction(function, scheduleFunction); });
    else
      worklist.push_back(&function);
  };

  // Every variable and alias is emitted, so the functions that they name are reachable.
  GlobalCollector collector;
  for (const Global* global : module_.globals)
    if (global->initializer != nullptr) collector.addValue(*global->initializer);
  for (const Global* global : collector.takeGlobals()) markReachable(*global, true, scheduleFunction);
  for (const Function* function : module_.functions)
    if (isRoot(*function)) markReachable(*function, false, scheduleFunction);

  if (pool) pool->wait();
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows
  for (size_t i = 0; i < worklist.size(); ++i) scanFunction(*worklist[i], scheduleFunction);
}

void ModuleScan::markReachable(const Global& global, bool isAddressTaken, ScheduleFunction scheduleFunction) {
  const auto* function = llvm::dyn_cast<Function>(&global);
  if (function == nullptr || !function->isDefinedForLinker()) return;
  Entry& entry = entries_[function->id];
  if (isAddressTaken) entry.isAddressTaken = true;
  const bool wasReachable = entry.isReachable.exchange(true);
  if (!wasReachable) scheduleFunction(*function);
}

void ModuleScan::scanFunction(const Function& function, ScheduleFunction scheduleFunction) {
  Entry& entry = entries_[function.id];
  try {
    std::unique_ptr<LoadedBody> loaded = takeBody(function);
    entry.summary = summarizeBody(*loaded);
    if ((retainedBytes_ += loaded->body->pool.arena.getTotalMemory()) <= kMaxRetainedBytes)
      entry.retainedBody = std::move(loaded);
  } catch (...) {
    entry.failure = std::current_exception();
  }
  for (const References::DirectCall& call : entry.summary.references.directCalls)
    markReachable(*call.callee, false, scheduleFunction);
  for (const Global* global : entry.summary.references.addressTakenGlobals)
    markReachable(*global, true, scheduleFunction);
}

FunctionSummary ModuleScan::summarizeBody(LoadedBody& loaded) const try {
  const Body& body = *loaded.body;
  FunctionSummary summary{.references = findReferences(body),
                          .hasRuntimeHandle = findRuntimeHandle(body, loaded.metadata) != nullptr};
  if (hasLineTables_) summary.sourceFiles = findSourceFiles(body, loaded.metadata);
  if (printfFunctions_.printf == nullptr) return summary;
  for (const Operation* instruction : body.getInstructions()) {
    if (!printfFunctions_.isPrintfCall(*instruction)) continue;
    summary.printfCalls.push_back({instruction->id, layOutPrintfRecord(*instruction).description});
    const Function* allocator = printfFunctions_.allocator;
    const bool isAlwaysInline = allocator->hasAttribute(AttributeKind::AlwaysInline) &&
                                allocator->callingConvention == CallingConvention::C;
    summary.references.directCalls.push_back({allocator, false, isAlwaysInline});
  }
  return summary;
} catch (const InvalidIr& error) {
  reader_.reportError(error, &loaded.body->function);
} catch (const Unsupported& error) {
  throw Unsupported("in function @" + loaded.body->function.name.str() + ": not supported: " + error.what());
}

std::unique_ptr<LoadedBody> ModuleScan::takeBody(const Function& function) {
  std::unique_ptr<LoadedBody> loaded = std::move(entries_[function.id].retainedBody);
  if (loaded != nullptr) return loaded;
  const auto readBody = [&] { loaded = std::make_unique<LoadedBody>(reader_.readBody(function, keepsNames_)); };
  if (timer_ != nullptr)
    timer_->runNested("read", readBody);
  else
    readBody();
  return loaded;
}

}  // namespace riptide::import
