// Splits arguments and results into 32-bit register parts, as all non-kernel calling conventions do.
#pragma once

#include "difftest/trial.h"

namespace riptide::difftest {

/// The part of a value that occupies one register.
struct RegisterPart {
  const Member* member;
  unsigned element;
  unsigned dword;     // index within `element`
  unsigned bitCount;  // significant bits
  bool isPair;        // packs `element` and the next element
  bool isWidened;     // a 16-bit float passed as an f32

  /// Returns the significant bits of the register value `contents`.
  uint32_t extractValue(uint32_t contents) const;
};

std::vector<RegisterPart> splitIntoParts(const Parameter& value, const Target& target);

/// Returns the register value that `lane` passes for `part` of parameter `index`. Undefined bits are random.
uint32_t getArgumentPart(const Trial& trial, size_t index, const RegisterPart& part, unsigned lane);

/// Returns the MODE register value that the function expects on entry.
uint32_t getModeRegister(const Signature& signature, const Target& target);

}  // namespace riptide::difftest
