#include "api/result.h"

#include <cfenv>
#include <system_error>

#include "api/statistics.h"
#include "explain/page.h"
#include "support/error.h"
#include "support/escape.h"

namespace riptide::api {
namespace {

struct OwningResult : riptide_result {
  explicit OwningResult(ResultData source) : storage(std::move(source)) {
    for (size_t i = 0; i < storage.functions.size(); ++i)
      storage.functions[i].name = storage.functionNames[i].c_str();
    status = storage.status;
    storage.message = escapeText(storage.message, TextKind::Message);
    message = storage.message.c_str();
    data = storage.data.c_str();
    size = storage.data.size();
    functions = storage.functions.data();
    report = storage.report.c_str();
    function_count = storage.functions.size();
  }

  ResultData storage;
};

/// Resets the floating-point environment for its lifetime. Constant folding and simulation use host arithmetic, and
/// the caller may have enabled denormal flushing, another rounding mode or traps.
class ScopedDefaultFpEnvironment {
 public:
  ScopedDefaultFpEnvironment() {
    std::fegetenv(&savedEnvironment_);
    std::fesetenv(FE_DFL_ENV);
  }
  ScopedDefaultFpEnvironment(const ScopedDefaultFpEnvironment&) = delete;
  ~ScopedDefaultFpEnvironment() { std::fesetenv(&savedEnvironment_); }

 private:
  std::fenv_t savedEnvironment_;
};

/// Static result, returned when allocating the result itself fails.
constinit riptide_result outOfMemoryResult = {
    .status = RIPTIDE_NO_RESOURCES, .message = "out of memory", .data = "", .report = ""};

/// Runs `callback`, and converts an exception to a status and message. Throws only if allocating the message fails.
ResultData catchExceptions(llvm::function_ref<ResultData()> callback) {
  try {
    return callback();
  } catch (const Unsupported& error) {
    return {RIPTIDE_UNSUPPORTED, error.what()};
  } catch (const InternalError& error) {
    return {RIPTIDE_INTERNAL, error.what()};
  } catch (const Error& error) {
    return {RIPTIDE_INVALID, error.what()};
  } catch (const std::bad_alloc&) {
    return {outOfMemoryResult.status, outOfMemoryResult.message};
  } catch (const std::length_error&) {
    return {outOfMemoryResult.status, outOfMemoryResult.message};
  } catch (const std::system_error& error) {
    return {RIPTIDE_NO_RESOURCES, error.what()};
  } catch (const std::exception& error) {
    return {RIPTIDE_INTERNAL, error.what()};
  }
}

}  // namespace

driver::Options makeDriverOptions(const riptide_options& options) {
  using enum object::OutputKind;
  constexpr object::OutputKind kOutputKindByFormat[] = {Loadable, Object, Assembly};
  constexpr unsigned kKnownFlags = RIPTIDE_NO_OPTIMIZE | RIPTIDE_VERIFY | RIPTIDE_ISOLATE | RIPTIDE_EXPLAIN;
  if (unsigned(options.format) >= std::size(kOutputKindByFormat))
    throw Error("invalid `format` in the options: " + std::to_string(unsigned(options.format)));
  if (options.flags & ~kKnownFlags)
    throw Error("unknown bits in `flags`: " + std::to_string(options.flags & ~kKnownFlags));
  driver::Options result;
  if (options.cpu) result.cpu = options.cpu;
  if (options.features) result.attributes = options.features;
  if (options.triple) result.input.triple = options.triple;
  if (options.flags & RIPTIDE_NO_OPTIMIZE) result.optLevel = 0;
  result.outputKind = kOutputKindByFormat[options.format];
  result.verify = options.flags & RIPTIDE_VERIFY;
  result.explain = options.flags & RIPTIDE_EXPLAIN;
  result.threads = options.threads;
  return result;
}

ResultData makeResultData(driver::Output output, const riptide_options& options) {
  ResultData result = {.data = std::move(output.bytes), .functions = gatherStatistics(output.module)};
  for (const riptide_function& function : result.functions) result.functionNames.emplace_back(function.name);
  if (options.flags & RIPTIDE_EXPLAIN) result.report = explain::renderHtmlReport(output.module);
  return result;
}

riptide_result* runApiCall(llvm::function_ref<ResultData()> callback) noexcept {
  const ScopedDefaultFpEnvironment fpEnvironment;
  try {
    return new OwningResult(catchExceptions(callback));
  } catch (const std::bad_alloc&) {
    return &outOfMemoryResult;
  }
}

}  // namespace riptide::api

using namespace riptide;

void riptide_free(riptide_result* result) {
  if (result != &api::outOfMemoryResult) delete static_cast<api::OwningResult*>(result);
}

riptide_result* riptide_statistics(const riptide_result* compiled, riptide_style style) {
  return api::runApiCall([&]() -> api::ResultData {
    if (!compiled || compiled->status != RIPTIDE_OK)
      throw Error("`compiled` must be the result of a successful compilation");
    return {.data = api::formatStatistics({compiled->functions, compiled->function_count}, style)};
  });
}

const char* riptide_version() { return RIPTIDE_VERSION; }
