// Finds the reachable functions of a module and what each of them refers to, and supplies their bodies.
//
// Symbols, LDS addresses, file numbers and the order of compilation depend on every reachable body. So those bodies
// are first decoded top-down, in parallel, from the functions that are visible outside the module. They are kept
// for their compilation up to a memory budget, and beyond it decoded again. A module of exported entry points alone
// needs none of this: each of its bodies is decoded once, by the thread that compiles it.
#pragma once

#include <atomic>
#include <exception>

#include "frontend/import/printf.h"
#include "frontend/import/references.h"
#include "frontend/module_reader.h"

namespace riptide {
class PassTimer;
}

namespace riptide::import {

struct LoadedBody {
  explicit LoadedBody(std::unique_ptr<source::Body> decoded) : body(std::move(decoded)), metadata(*body) {}

  std::unique_ptr<source::Body> body;
  source::MetadataReader metadata;
};

struct FunctionSummary {
  struct PrintfCall {
    uint32_t instructionId;
    std::string description;
  };

  References references;
  std::vector<PrintfCall> printfCalls;   // in the order of the instructions
  std::vector<std::string> sourceFiles;  // in the order of their first use
  bool hasRuntimeHandle = false;
};

struct ScanOptions {
  bool keepsNames = false;
  PassTimer* timer = nullptr;  // for the row "read"
  /// Returns the number of threads for a module of about `instCount` instructions.
  llvm::function_ref<unsigned(size_t instCount)> chooseThreadCount;
};

class ModuleScan {
 public:
  /// Throws the error of the first reachable function that is invalid.
  ModuleScan(const frontend::ModuleReader& reader, const PrintfFunctions& printfFunctions,
             const ScanOptions& options);

  /// Returns whether `function` is a definition that must be compiled.
  bool isReachable(const source::Function& function) const { return entries_[function.id].isReachable; }
  /// These two give false and an empty summary if the module needed no scan.
  bool isAddressTaken(const source::Function& function) const { return entries_[function.id].isAddressTaken; }
  const FunctionSummary& getSummary(const source::Function& function) const {
    return entries_[function.id].summary;
  }

  /// Returns the body of a reachable function. Threads may call this for different functions at the same time.
  std::unique_ptr<LoadedBody> takeBody(const source::Function& function);

 private:
  struct Entry {
    std::atomic<bool> isReachable = false;
    std::atomic<bool> isAddressTaken = false;
    FunctionSummary summary;
    std::unique_ptr<LoadedBody> retainedBody;
    std::exception_ptr failure;
  };
  using ScheduleFunction = llvm::function_ref<void(const source::Function&)>;

  bool needsScan() const;
  void scanReachableFunctions(unsigned threadCount);
  void markReachable(const source::Global& global, bool isAddressTaken, ScheduleFunction scheduleFunction);
  void scanFunction(const source::Function& function, ScheduleFunction scheduleFunction);
  FunctionSummary summarizeBody(LoadedBody& loaded) const;

  const frontend::ModuleReader& reader_;
  const source::SourceModule& module_;
  const PrintfFunctions printfFunctions_;
  const bool keepsNames_;
  PassTimer* const timer_;
  const bool hasLineTables_;
  std::vector<Entry> entries_;  // indexed by Global::id
  std::atomic<size_t> retainedBytes_ = 0;
};

}  // namespace riptide::import
