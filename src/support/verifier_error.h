// Failure reporting for the verifiers, whose messages name the values involved.
#pragma once

#include "llvm/Support/raw_ostream.h"
#include "support/error.h"

namespace riptide {

/// Throws InternalError with the concatenation of `parts`, each of which is printable to an llvm::raw_ostream.
template <typename... Parts>
[[noreturn, gnu::cold]] void throwVerifierError(const Parts&... parts) {
  std::string message;
  llvm::raw_string_ostream out(message);
  (out << ... << parts);
  throw InternalError(message);
}

}  // namespace riptide
