// The compilation of one module. Any number of threads may take part, and the output does not depend on how many
// do.
#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>

#include "driver/function_queue.h"
#include "driver/module_context.h"

namespace riptide::driver {

class FunctionContext;

class ModuleJob {
 public:
  ModuleJob(std::unique_ptr<frontend::ModuleReader> reader, const Options& options);

  /// Returns the number of threads that would reduce the compile time, at most `availableCount`.
  unsigned chooseThreadCount(unsigned availableCount) const;

  /// Compiles functions until none is left. Returns true in exactly one of the calling threads.
  bool compileFunctions();

  /// An alternative to `compileFunctions`, for a caller that chooses the passes. Calls `visit` on this thread with
  /// each function at Stage::Source, in bottom-up order.
  void visitFunctions(llvm::function_ref<void(FunctionContext&)> visit);

  /// Returns the output, or throws the error of the first function that failed. Call it after `compileFunctions`
  /// has returned true.
  Output writeOutput();

 private:
  /// `lock` is held on entry and on return, and released in between.
  void compileFunction(uint32_t index, std::unique_lock<std::mutex>& lock);

  const Options& options_;
  std::unique_ptr<frontend::ModuleReader> reader_;
  object::Module output_;
  import::ModuleImporter globals_;
  const import::FunctionImporter importer_;
  const import::CallGraph callGraph_;
  ModuleContext moduleContext_;

  std::mutex mutex_;  // guards the members below
  std::condition_variable functionFinished_;
  FunctionQueue queue_;
  std::exception_ptr firstFailure_;
  bool isCompletionReported_ = false;
};

}  // namespace riptide::driver
