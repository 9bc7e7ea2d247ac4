// The exception that terminates a simulated program.
#pragma once

#include <cstdint>
#include <string>

#include "support/error.h"

namespace riptide::sim {

class Fault : public Error {
 public:
  enum class Kind : uint8_t {
    OutOfBounds,                 // outside a buffer, the LDS, scratch memory or the registers, or misaligned
    InvalidAccess,               // far outside the LDS, outside the code, or a write to read-only memory
    InvalidCode,                 // input-independent: an invalid encoding or an unallocated register
    CallingConventionViolation,  // a function clobbered a callee-saved register
    Trap,                        // the program executed a trap or halt instruction
    Timeout,                     // the instruction limit was exceeded, or a deadlock
    Unsupported,                 // a feature that the simulator does not implement
  };

  Fault(Kind kind, const std::string& message) : Error(message), kind_(kind) {}
  Kind getKind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace riptide::sim
