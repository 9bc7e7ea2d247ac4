// The lexer of the textual forms of a function. The syntax is line-oriented, and `;` starts a comment.
//
// A Reader is a cursor into the source, so a copy serves for lookahead.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "isa/inst.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "support/error.h"

namespace riptide::text {

/// An Error whose message starts with a file name, a line and a column.
class SyntaxError : public Error {
 public:
  using Error::Error;
};

/// A byte offset into the source.
using Position = size_t;

struct Constant {
  uint64_t bits = 0;
  unsigned dwordCount = 1;
};

class Reader {
 public:
  Reader(std::string_view source, std::string_view fileName);

  /// Returns the position of the next token.
  Position getPosition();
  /// Returns the first character of the next token, or a line feed at the end of a line or of the source.
  char peekCharacter();
  bool isAtLineEnd() { return peekCharacter() == '\n'; }
  bool isAtEnd() { return getPosition() == source_.size(); }
  /// Returns whether the next token is the `}` that ends a function. Throws at the end of the source.
  bool isAtBodyEnd();
  /// Requires the end of the line, and advances to the next line that has a token.
  void expectLineEnd();
  /// Advances to the next line that has a token.
  void skipLine();
  /// Skips one word, string or punctuation character.
  void skipToken();

  bool consumeToken(std::string_view punctuation);
  void expectToken(std::string_view punctuation);
  /// Returns the next word without consuming it. The result may be empty.
  std::string_view peekWord();
  bool consumeWord(std::string_view word);
  /// Consumes a word. `description` names it in the error message.
  std::string_view parseWord(std::string_view description);
  /// Consumes one of `names`, and returns its index.
  unsigned parseKeyword(std::span<const std::string_view> names, std::string_view description);
  /// Consumes and returns the text up to `delimiter`, a comment or the end of the line.
  std::string_view takeTextUntil(char delimiter);

  uint64_t parseUnsigned(uint64_t max);
  int64_t parseSigned(int64_t min, int64_t max);
  bool isAtConstant();
  /// Parses an integer or a decimal fraction, with an optional `:b16`, `:b32` or `:b64`.
  Constant parseConstant();
  std::string parseString();
  /// Parses `@word` or `@"string"`, and returns the name.
  std::string parseSymbolName();
  uint32_t parseSymbol() { return internSymbol(parseSymbolName()); }
  bool isAtRegister() const;
  /// Parses a register or a range of registers. The inverse is formatRegister.
  isa::Operand parseRegister();

  /// Returns "FILE:LINE:COLUMN".
  std::string formatPosition(Position position) const;
  [[noreturn]] void throwError(Position position, const std::string& message) const;
  [[noreturn]] void throwExpected(std::string_view description);

  /// Returns the result of `parse`, and reports an Error that it throws at `position`.
  template <typename Parse>
  auto reportErrorsAt(Position position, Parse parse) const {
    try {
      return parse();
    } catch (const SyntaxError&) {
      throw;
    } catch (const Error& error) {
      throwError(position, error.what());
    }
  }

  /// The context of the module, which its parser sets.
  const Target* target = nullptr;
  llvm::function_ref<uint32_t(std::string_view)> internSymbol;
  std::span<const std::string_view> vliwOpcodeNames;  // indexed by r600::Opcode

 private:
  void skipBlankLines();

  std::string_view source_;
  std::string_view fileName_;
  Position position_ = 0;
};

}  // namespace riptide::text
