// Splits textual LLVM IR into tokens, from any position, and skips bracketed text without tokenising it.
#pragma once

#include "frontend/source/arena.h"
#include "frontend/source/invalid_ir.h"
#include "frontend/text/token.h"

namespace riptide::source::text {

class Lexer {
 public:
  /// `input` must be followed by a NUL. Names and strings with escapes are copied to `arena`.
  Lexer(llvm::StringRef input, Arena& arena) : input_(input), arena_(arena) {}

  /// Makes the token at `position` current.
  void seek(TextPosition position);
  void advance();

  const Token& getToken() const { return token_; }
  TextPosition getPosition() const { return getPosition(tokenStart_); }
  TextPosition getPreviousPosition() const { return getPosition(previousTokenStart_); }

  bool isAt(TokenKind kind) const { return token_.kind == kind; }
  bool isAt(std::string_view word) const {
    return token_.kind >= TokenKind::Word && std::string_view(token_.text) == word;
  }
  bool isAtOpeningBracket() const {
    return token_.kind >= TokenKind::LeftParen && token_.kind <= TokenKind::LeftAngle;
  }
  bool isAfterComma() const { return *previousTokenStart_ == ','; }

  /// Advances if the current token is `expected`, which is a TokenKind or a word.
  template <typename Pattern>
  bool consume(const Pattern& expected) {
    if (!isAt(expected)) return false;
    advance();
    return true;
  }
  void expect(TokenKind punctuation) {
    if (!consume(punctuation)) throwExpectedPunctuation(punctuation);
  }
  void expect(std::string_view word) {
    if (!consume(word)) throwExpected("'" + llvm::Twine(word) + "'");
  }
  /// Consumes a token of `kind`, and returns its value. `description` is for the error message.
  template <typename T>
  T expectValue(TokenKind kind, const char* description) {
    if (!isAt(kind)) throwExpected(description);
    const auto value = T(token_.value);
    advance();
    return value;
  }
  llvm::StringRef parseString();
  uint64_t parseUnsigned(uint64_t maximum = UINT64_MAX);

  /// Skips from the current token, which must be `openingBracket`, past the matching bracket. Appends to
  /// `intrinsicPositions`, if given, the position of each global whose name may start with "llvm.".
  void skipBrackets(TokenKind openingBracket, llvm::SmallVectorImpl<TextPosition>* intrinsicPositions = nullptr);
  /// Skips the current token or, if that is an opening bracket, everything up to and including the matching one.
  void skipTokenOrBrackets();
  /// Skips to the comma or the closing bracket that ends the current element of a list.
  void skipListElement();

  /// Throws "expected DESCRIPTION, found TOKEN".
  [[noreturn, gnu::cold]] void throwExpected(const llvm::Twine& description) const;
  /// Throws "PREFIX 'TOKEN' SUFFIX" for the token at `position`.
  [[noreturn, gnu::cold]] void throwAtToken(TextPosition position, const llvm::Twine& prefix,
                                            const llvm::Twine& suffix) const;

 private:
  TextPosition getPosition(const char* pointer) const { return TextPosition(pointer - input_.data()) + 1; }
  std::string describeToken() const;
  [[noreturn, gnu::cold]] void throwExpectedPunctuation(TokenKind punctuation) const;
  [[noreturn, gnu::cold]] void throwUnexpectedCharacter(const char* pointer) const;

  void lexOpeningBracket(TokenKind kind);
  void lexClosingBracket(TokenKind kind);
  void lexSymbol(TokenKind kind);
  void lexMetadataName();
  void lexWord();
  void lexNumber();
  void lexFloat();
  void lexString();
  void scanName();
  void scanSymbolNumber();
  void scanQuotedText();
  void hashName();
  llvm::StringRef unescape(llvm::StringRef text);

  // Each takes the start of a construct, and returns its end.
  const char* skipString(const char* quote) const;
  const char* skipLineComment(const char* semicolon) const;
  const char* skipBlockComment(const char* slash) const;

  llvm::StringRef input_;
  Arena& arena_;
  const char* cursor_ = input_.data();  // the end of the current token
  const char* tokenStart_ = cursor_;
  const char* previousTokenStart_ = cursor_;
  int bracketDepth_ = 0;
  Token token_;
};

}  // namespace riptide::source::text
