// Native part of call_overhead.py: times one direct call of the compiler and one call through libriptide.so.
#include <chrono>

#include "driver/compile.h"
#include "riptide/riptide.h"

namespace {

double measureSeconds(auto callback) {
  const auto start = std::chrono::steady_clock::now();
  callback();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

extern "C" RIPTIDE_API double time_compiler(const char* ir, size_t size, const char* cpu) {
  const riptide::driver::Options options = {.cpu = cpu, .outputKind = riptide::object::OutputKind::Loadable};
  return measureSeconds([&] { riptide::driver::compile({ir, size}, "<input>", options); });
}

extern "C" RIPTIDE_API double time_c_api(const char* ir, size_t size, const char* cpu) {
  const riptide_options options = {.cpu = cpu};
  return measureSeconds([&] { riptide_free(riptide_compile(ir, size, &options)); });
}
