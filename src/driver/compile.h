// Compiler entry points: translate LLVM IR to a code object or assembly text.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/module_reader.h"
#include "object/module.h"
#include "support/pass_timer.h"

namespace llvm {
class raw_ostream;
}

namespace riptide::driver {

/// AMDGPU code is position-independent under every relocation model.
enum class RelocationModel : uint8_t { Static, Pic, DynamicNoPic };

struct Options {
  frontend::ReaderOptions input;
  std::string cpu;         // empty: the functions' "target-cpu"
  std::string attributes;  // applied after the functions' "target-features"
  unsigned optLevel = 2;
  object::OutputKind outputKind = object::OutputKind::Assembly;
  RelocationModel relocationModel = RelocationModel::Pic;
  unsigned codeObjectVersion = 6;  // default if the module has no such flag

  bool explain = false;  // collect the data for the --explain report

  unsigned threads = 0;  // 0: chosen from the core count and the module size
  /// Called after each function is compiled. It may run on any thread, but calls for one module are serialised.
  std::function<void(size_t done, size_t total)> progress;

  std::vector<std::string> printAfter;  // pass names, or "all"
  bool verify = false;
  unsigned orderSeed = 0;  // for tests: if nonzero, shuffles the function compilation order
  PassTimer* timer = nullptr;
  llvm::raw_ostream* dumps = nullptr;  // for printAfter; null is standard error

  /// Skips deallocation, for a process that is about to exit.
  bool skipTeardown = false;

  /// Dumps and timing are sequential.
  bool needsSingleThread() const { return !printAfter.empty() || timer != nullptr; }
  /// Attributes the time since the previous record to `name`, if there is a timer.
  void recordTime(std::string_view name) const {
    if (timer != nullptr) timer->recordTime(name);
  }
};

struct Output {
  std::string bytes;
  object::Module module;  // the module that `bytes` was serialised from
};

/// Compiles the file at `path`, or standard input for "-". Throws Error.
Output compileFile(const std::string& path, const Options& options);

/// Compiles the text or bitcode in `input`. `name` identifies the input in diagnostics.
Output compile(std::string_view input, std::string_view name, const Options& options);

/// Compiles the module that `reader` has read with `options.input`.
Output compile(std::unique_ptr<frontend::ModuleReader> reader, const Options& options);

/// Compiles `paths` on one thread pool. Calls `onSuccess` or `onFailure` with each file's index; the calls are
/// serialised.
void compileFiles(std::span<const std::string> paths, const Options& options,
                  const std::function<void(size_t, Output&)>& onSuccess,
                  const std::function<void(size_t, const std::exception&)>& onFailure);

}  // namespace riptide::driver
