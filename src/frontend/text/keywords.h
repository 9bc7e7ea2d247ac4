// The keywords that select an enumerator, in a hash table that is built at compile time.
#pragma once

#include "frontend/text/token.h"

namespace riptide::source::text {

/// Appends `c` to the last eight characters of a word. They hash it, and identify most keywords without a
/// string comparison.
constexpr uint64_t extendSuffix(uint64_t suffix, char c) { return suffix << 8 | uint8_t(c); }

constexpr uint64_t getSuffix(std::string_view word) {
  uint64_t suffix = 0;
  for (const char c : word) suffix = extendSuffix(suffix, c);
  return suffix;
}

struct Keyword {
  std::string_view text;
  TokenKind kind;
  uint16_t value;
  uint64_t suffix = getSuffix(text);
};

/// Returns the keyword `word`, or null. `suffix` is getSuffix(word), which the lexer computes as it scans.
const Keyword* findKeyword(std::string_view word, uint64_t suffix);

}  // namespace riptide::source::text
