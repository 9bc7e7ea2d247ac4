// Command-line overrides that are applied to a module when it is read.
#pragma once

#include <string>

namespace riptide::frontend {

struct ReaderOptions {
  std::string triple;                                // if not empty, overrides the module's triple
  std::string fallbackTriple = "amdgcn-amd-amdhsa";  // used if the module has no triple
  // Defaults for the attributes "denormal-fp-math" and "denormal-fp-math-f32".
  std::string denormalMode;
  std::string denormalModeF32;
  unsigned preloadedArgumentCount = 0;  // leading arguments of each kernel to mark `inreg`
};

}  // namespace riptide::frontend
