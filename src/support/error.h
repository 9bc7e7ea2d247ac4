// Exception types. Errors are thrown as exceptions and caught at the entry points of the tools and the library.
#pragma once

#include <stdexcept>
#include <string>

namespace riptide {

/// Invalid input. The text is the complete user-visible message.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A construct that cannot be compiled. The text names the construct; the driver adds the function and the target.
class Unsupported : public Error {
 public:
  using Error::Error;
};

/// A violated internal invariant. The driver adds the function, the pass and the target.
class InternalError : public Error {
 public:
  using Error::Error;
};

[[noreturn, gnu::cold, gnu::noinline]] inline void throwInternalError(const char* message) {
  throw InternalError(message);
}

/// Throws Unsupported out of line, so that a small, hot caller needs no stack frame.
[[noreturn, gnu::cold, gnu::noinline]] inline void throwUnsupported(const char* message) {
  throw Unsupported(message);
}

/// Throws InternalError with `message` unless `condition` holds. Enabled in release builds, to prevent
/// miscompilation.
inline void checkInvariant(bool condition, const char* message) {
  if (!condition) [[unlikely]]
    throwInternalError(message);
}

}  // namespace riptide
