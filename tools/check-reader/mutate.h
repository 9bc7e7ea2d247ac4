// Makes one small random change to a module.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <random>
#include <string>

namespace riptide::check_reader {

struct Mutant {
  std::string bytes;
  std::string description;
};

/// Inverts one bit of bitcode, or changes one token or line of text. `input` must not be empty.
Mutant createMutant(llvm::StringRef input, std::mt19937_64& generator);

}  // namespace riptide::check_reader
