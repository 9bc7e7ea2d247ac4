// Implements riptide_compile.
#include <llvm/Support/ErrorHandling.h>

#include <mutex>

#include "api/c/fork_lock.h"
#include "api/result.h"
#include "support/error.h"

namespace riptide::api {
namespace {

/// Makes LLVM's containers throw, instead of aborting, if an allocation fails or a size overflows. The handlers
/// apply only to the library's private copy of LLVM, which is invisible to the rest of the process.
void installThrowingErrorHandlers() {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::install_fatal_error_handler([](void*, const char* reason, bool) { throw InternalError(reason); });
    llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
  });
}

}  // namespace
}  // namespace riptide::api

using namespace riptide;

riptide_result* riptide_compile(const void* ir, size_t size, const riptide_options* userOptions) {
  const riptide_options options = userOptions ? *userOptions : riptide_options{};
  return api::runApiCall([&] {
    if (!ir && size != 0) throw Error("`ir` is null, but `size` is " + std::to_string(size));
    const auto lock = api::acquireForkLock();
    api::installThrowingErrorHandlers();
    const std::string_view input(static_cast<const char*>(ir), size);
    return api::makeResultData(
        driver::compile(input, options.name ? options.name : "<input>", api::makeDriverOptions(options)), options);
  });
}
