// The tokens of textual LLVM IR.
#pragma once

#include <cstdint>

#include "llvm/ADT/StringRef.h"

namespace riptide::source::text {

// clang-format off
enum class TokenKind : uint8_t {
  EndOfFile,
  LeftParen, LeftSquare, LeftBrace, LeftAngle,
  RightParen, RightSquare, RightBrace, RightAngle,
  Comma, Equal, Star, Bar, Colon, Exclamation, Ellipsis,

  // Symbols, each with a name or a number
  Local,           // %x
  Global,          // @x
  Label,           // x:
  Comdat,          // $x
  MetadataName,    // !x
  MetadataNumber,  // !0
  Hash,            // #0 or #dbg_value
  Summary,         // ^0

  String,
  Integer,       // decimal, and less than 2^63 in magnitude; `value` is its two's complement
  OtherInteger,  // larger, or hexadecimal
  Float,

  // Words. Those that select an enumerator have it in `value`; the parser compares the text of the others.
  Word,
  IntegerType,  // `value` is the width
  ByteType,
  PointerType,
  PrimitiveType,
  Opcode,
  Attribute,
  Flag,
  FastMathFlag,
  Predicate,     // the unsigned ones have their integer meaning
  RmwOperation,  // except those that are also opcodes
  Ordering,
  Linkage,
  CallingConvention,
};
// clang-format on

struct Token {
  /// Returns whether this is a symbol with neither a name nor a number.
  bool isAnonymous() const { return !isNumbered && text.empty(); }

  TokenKind kind = TokenKind::EndOfFile;
  bool isNumbered = false;  // for a symbol: `value` is its number. Otherwise `value` is the hash of its name
  uint64_t value = 0;
  llvm::StringRef text;  // without sigil, quotes and escapes; stale for punctuation
};

}  // namespace riptide::source::text
