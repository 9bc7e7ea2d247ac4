// The error for malformed input, and the limits that every decoder shares.
#pragma once

#include <cstdint>

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Alignment.h"
#include "support/error.h"

namespace riptide::source {

/// The byte offset of a construct in textual input, plus 1. It is 0 if unknown, and for other kinds of input.
using TextPosition = uint32_t;

/// The Reader adds the input's name and the function, and converts `position` to a line, a column and an excerpt.
class InvalidIr : public Error {
 public:
  InvalidIr(const std::string& message, TextPosition position) : Error(message), position(position) {}

  TextPosition position;
};

[[noreturn, gnu::cold, gnu::noinline]] inline void throwInvalidIr(const llvm::Twine& message,
                                                                  TextPosition position = 0) {
  throw InvalidIr(message.str(), position);
}

inline llvm::Align checkAlignment(uint64_t bytes) {
  if (!llvm::isPowerOf2_64(bytes) || bytes > uint64_t{1} << 32)
    throwInvalidIr("the alignment " + llvm::Twine(bytes) + " is not a power of two of at most 2^32");
  return llvm::Align(bytes);
}

/// The deepest nesting of a type or a constant. Trades accepted input for the stack space of a recursion over one.
inline constexpr unsigned kMaxNestingDepth = 1024;

}  // namespace riptide::source
