// C++ entry point for programs that hold their IR in an llvm::Module. It links against the program's own LLVM 22.
#pragma once

#include <memory>

#include "riptide/riptide.h"

namespace llvm {
class Module;
}

namespace riptide {

struct ResultDeleter {
  void operator()(riptide_result* result) const { riptide_free(result); }
};
using Result = std::unique_ptr<riptide_result, ResultDeleter>;

/// Compiles `module` like riptide_compile. It materialises the functions of `module`, and changes nothing else. No
/// other thread may use its LLVMContext during the call.
Result compile(llvm::Module& module, const riptide_options& options);

}  // namespace riptide
