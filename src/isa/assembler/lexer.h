// Lexes the identifiers, punctuation and integer expressions of one assembly statement.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "isa/syntax/keywords.h"

namespace riptide::isa::syntax {

class Lexer {
 public:
  Lexer(std::string_view statement, const Target& target)
      : statement_(statement), remaining_(statement), target_(&target) {}

  const Target& getTarget() const { return *target_; }
  std::string_view getRemainingText();
  bool isAtEnd() { return getRemainingText().empty(); }

  /// Consumes `punctuation` if it is next, and returns whether it did.
  bool consumeToken(std::string_view punctuation);
  bool consumeIdentifier(std::string_view name);
  /// Consumes `name(` if it is next, and returns whether it did.
  bool consumeCallPrefix(std::string_view name);
  void expectToken(std::string_view punctuation);

  /// Returns the next run of letters, digits and `_.$` without consuming it. The result may be empty.
  std::string_view peekIdentifier();
  std::string_view lexIdentifier();
  /// Parses a keyword of `table`, with an optional `prefix`, and returns its value.
  uint32_t parseKeyword(KeywordTable table, std::string_view prefix = {});
  /// Parses a keyword of `table`, or an integer from 0 to `max`.
  uint32_t parseKeywordOrInteger(KeywordTable table, std::string_view prefix, uint32_t max);

  std::optional<double> tryParseFloat();
  /// Parses a constant expression with the operators and precedence of the GNU assembler.
  int64_t parseExpression();
  int64_t parseInteger(int64_t min, int64_t max);
  /// Parses an expression with no binary operators outside parentheses, as required inside `|x|`.
  int64_t parseUnaryExpression();

  [[noreturn]] void throwSyntaxError(std::string_view message) const;

 private:
  int64_t parseBinaryExpression(int minPrecedence);
  int64_t parseIntegerLiteral();

  std::string_view statement_;
  std::string_view remaining_;
  const Target* target_;
  unsigned depth_ = 0;
};

}  // namespace riptide::isa::syntax
