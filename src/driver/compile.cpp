// Reads modules and distributes their compilation over a thread pool.
#include "driver/compile.h"

#include <llvm/Support/ThreadPool.h>

#include "driver/module_job.h"

namespace riptide::driver {

Output compile(std::unique_ptr<frontend::ModuleReader> reader, const Options& options) {
  ModuleJob job(std::move(reader), options);
  std::optional<llvm::DefaultThreadPool> pool;
  // Test with a limit of two threads first, so that a small module does not construct a pool.
  if (options.threads != 1 && job.chooseThreadCount(2) > 1) {
    pool.emplace(llvm::hardware_concurrency(options.threads));
    for (unsigned i = job.chooseThreadCount(pool->getMaxConcurrency()); i > 1; --i)
      pool->async([&] { job.compileFunctions(); });
  }
  job.compileFunctions();
  pool.reset();
  return job.writeOutput();
}

Output compileFile(const std::string& path, const Options& options) {
  return compile(frontend::ModuleReader::createFromFile(path, options.input), options);
}

Output compile(std::string_view input, std::string_view name, const Options& options) {
  return compile(frontend::ModuleReader::createFromMemory(input, name, options.input), options);
}

void compileFiles(std::span<const std::string> paths, const Options& options,
                  const std::function<void(size_t, Output&)>& onSuccess,
                  const std::function<void(size_t, const std::exception&)>& onFailure) {
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(options.needsSingleThread() ? 1 : options.threads));
  std::mutex callbackMutex;
  const auto runAndReportErrors = [&](size_t index, llvm::function_ref<void()> callback) {
    try {
      callback();
    } catch (const std::exception& error) {
      const std::scoped_lock lock(callbackMutex);
      onFailure(index, error);
    }
  };
  const auto runJob = [&](size_t index, ModuleJob& job) {
    if (!job.compileFunctions()) return;
    Output output = job.writeOutput();
    const std::scoped_lock lock(callbackMutex);
    onSuccess(index, output);
  };
  const auto startJob = [&](size_t index) {
    const auto job =
        std::make_shared<ModuleJob>(frontend::ModuleReader::createFromFile(paths[index], options.input), options);
    // These helper tasks are queued after the other files, so they run only once every file has been started.
    for (unsigned i = job->chooseThreadCount(pool.getMaxConcurrency()); i > 1; --i)
      pool.async([&, index, weakJob = std::weak_ptr(job)] {
        if (const auto activeJob = weakJob.lock()) runAndReportErrors(index, [&] { runJob(index, *activeJob); });
      });
    runJob(index, *job);
  };
  for (size_t index = 0; index < paths.size(); ++index)
    pool.async([&, index] { runAndReportErrors(index, [&] { startJob(index); }); });
  pool.wait();
}

}  // namespace riptide::driver
