// Implements riptide::compile, the C++ entry point for an llvm::Module.
#include <llvm/IR/Module.h>

#include "api/result.h"
#include "frontend/llvm_module/decode_llvm_module.h"
#include "riptide/llvm.h"

namespace riptide {

Result compile(llvm::Module& module, const riptide_options& options) {
  return Result(api::runApiCall([&] {
    const driver::Options driverOptions = api::makeDriverOptions(options);
    auto reader = std::make_unique<frontend::ModuleReader>(
        module.getModuleIdentifier(),
        [&](source::SourceModule& decoded) { source::decodeLlvmModule(module, decoded); }, driverOptions.input);
    return api::makeResultData(driver::compile(std::move(reader), driverOptions), options);
  }));
}

}  // namespace riptide
