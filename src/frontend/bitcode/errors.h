// The checks that every part of the bitcode decoder applies to ids, codes and flags.
#pragma once

#include "frontend/source/invalid_ir.h"

namespace riptide::source::bitcode {

[[noreturn, gnu::cold, gnu::noinline]] inline void throwUnknownCode(const char* description, uint64_t code) {
  throwInvalidIr("unknown " + llvm::Twine(description) + " " + llvm::Twine(code));
}

[[noreturn, gnu::cold, gnu::noinline]] inline void throwOutOfRange(const char* description, uint64_t number) {
  throwInvalidIr(llvm::Twine(description) + " " + llvm::Twine(number) + " is out of range");
}

/// Returns `index`, which must be less than `count`.
inline uint64_t checkIndex(uint64_t index, uint64_t count, const char* description) {
  if (index >= count) throwOutOfRange(description, index);
  return index;
}

inline uint32_t checkUint32(uint64_t number, const char* description) {
  return uint32_t(checkIndex(number, uint64_t{1} << 32, description));
}

/// Returns `flags`, which must have no bit outside `knownMask`.
inline uint64_t checkFlags(uint64_t flags, uint64_t knownMask, const char* description) {
  if ((flags & ~knownMask) != 0) throwUnknownCode(description, flags & ~knownMask);
  return flags;
}

}  // namespace riptide::source::bitcode
