#include "frontend/text/lexer.h"

#include <array>
#include <cstring>

#include "frontend/text/keywords.h"
#include "llvm/ADT/StringExtras.h"

namespace riptide::source::text {
namespace {

/// Trades accepted input for the time to decode nested metadata, each level of which skips the levels below it.
constexpr int kMaxBracketDepth = 256;
/// The longest token in a message. Trades completeness for readability.
constexpr size_t kMaxQuotedTokenBytes = 200;

/// Indexed by TokenKind, from LeftParen.
constexpr std::string_view kPunctuation = "([{<)]}>,=*|:!";

char getPunctuation(TokenKind kind) { return kPunctuation[unsigned(kind) - unsigned(TokenKind::LeftParen)]; }

constexpr auto kIsNameCharacter = [] {
  std::array<bool, 256> table{};
  for (const char c : std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-$._"))
    table[uint8_t(c)] = true;
  return table;
}();

bool isNameCharacter(char c) { return kIsNameCharacter[uint8_t(c)]; }

const char* skipNameCharacters(const char* pointer) {
  while (isNameCharacter(*pointer)) ++pointer;
  return pointer;
}

uint32_t extendHash(uint32_t hash, char c) { return (hash + uint8_t(c)) * 0x9e3779b1; }

/// Reads the decimal digits at `pointer`, and advances it. Returns a number above INT64_MAX if theirs is.
uint64_t scanDigits(const char*& pointer) {
  uint64_t value = 0;
  for (; llvm::isDigit(*pointer); ++pointer)
    value = value > INT64_MAX / 10 ? UINT64_MAX : value * 10 + uint64_t(*pointer - '0');
  return value;
}

[[noreturn]] void throwNestedTooDeeply(TextPosition position) {
  throwInvalidIr("brackets are nested more than " + llvm::Twine(kMaxBracketDepth) + " deep", position);
}

}  // namespace

void Lexer::seek(TextPosition position) {
  cursor_ = input_.data() + position - 1;
  tokenStart_ = cursor_;
  bracketDepth_ = 0;
  advance();
}

void Lexer::advance() {
  previousTokenStart_ = tokenStart_;
  const char* start = cursor_;
  while (true) {
    start += *start == ' ' ? 1 : 0;  // without a branch, because it would be mispredicted
    tokenStart_ = start;
    cursor_ = start + 1;
    if (llvm::isAlpha(*start)) return lexWord();
    switch (*start) {
      case '\0':
        if (start == input_.end()) {
          cursor_ = start;
          token_.kind = TokenKind::EndOfFile;
          return;
        }
        [[fallthrough]];
      case ' ':
      case '\t':
      case '\n':
      case '\r':
        do ++start;
        while (*start == ' ');
        continue;
      case ';': start = skipLineComment(start); continue;
      case '/':
        if (start[1] != '*') throwUnexpectedCharacter(start);
        start = skipBlockComment(start);
        continue;
      case '(': return lexOpeningBracket(TokenKind::LeftParen);
      case '[': return lexOpeningBracket(TokenKind::LeftSquare);
      case '{': return lexOpeningBracket(TokenKind::LeftBrace);
      case '<': return lexOpeningBracket(TokenKind::LeftAngle);
      case ')': return lexClosingBracket(TokenKind::RightParen);
      case ']': return lexClosingBracket(TokenKind::RightSquare);
      case '}': return lexClosingBracket(TokenKind::RightBrace);
      case '>': return lexClosingBracket(TokenKind::RightAngle);
      case ',': token_.kind = TokenKind::Comma; return;
      case '=': token_.kind = TokenKind::Equal; return;
      case '*': token_.kind = TokenKind::Star; return;
      case '|': token_.kind = TokenKind::Bar; return;
      case ':': token_.kind = TokenKind::Colon; return;
      case '%': return lexSymbol(TokenKind::Local);
      case '@': return lexSymbol(TokenKind::Global);
      case '#': return lexSymbol(TokenKind::Hash);
      case '^': return lexSymbol(TokenKind::Summary);
      case '$': return *skipNameCharacters(start) == ':' ? lexWord() : lexSymbol(TokenKind::Comdat);
      case '!': return llvm::isDigit(start[1]) ? lexSymbol(TokenKind::MetadataNumber) : lexMetadataName();
      case '"': return lexString();
      case '+': return lexFloat();
      case '-': return lexNumber();
      case '.':
      case '_': return lexWord();
      default:
        if (!llvm::isDigit(*start)) throwUnexpectedCharacter(start);
        return lexNumber();
    }
  }
}

void Lexer::lexOpeningBracket(TokenKind kind) {
  token_.kind = kind;
  if (++bracketDepth_ > kMaxBracketDepth) throwNestedTooDeeply(getPosition());
}

void Lexer::lexClosingBracket(TokenKind kind) {
  token_.kind = kind;
  --bracketDepth_;
}

void Lexer::scanName() {
  const char* end = cursor_;
  uint32_t hash = 0;
  for (; isNameCharacter(*end); ++end) hash = extendHash(hash, *end);
  token_.isNumbered = false;
  token_.value = hash;
  token_.text = {cursor_, size_t(end - cursor_)};
  cursor_ = end;
}

void Lexer::scanSymbolNumber() {
  const char* end = cursor_;
  token_.isNumbered = true;
  token_.value = scanDigits(end);
  token_.text = {};
  cursor_ = end;
  if (token_.value > UINT32_MAX) throwExpected("a number of at most 32 bits");
}

void Lexer::scanQuotedText() {
  const char* quote = cursor_;
  cursor_ = skipString(quote);
  token_.text = unescape({quote + 1, size_t(cursor_ - quote - 2)});
}

void Lexer::hashName() {
  token_.isNumbered = false;
  token_.value = 0;
  for (const char c : token_.text) {
    if (c == '\0') throwExpected("a name without NUL characters");
    token_.value = extendHash(uint32_t(token_.value), c);
  }
}

llvm::StringRef Lexer::unescape(llvm::StringRef text) {
  if (!text.contains('\\')) return text;
  char* result = arena_.Allocate<char>(text.size());
  size_t size = 0;
  while (!text.empty()) {
    if (text.size() >= 3 && text[0] == '\\' && llvm::isHexDigit(text[1]) && llvm::isHexDigit(text[2])) {
      result[size++] = char(llvm::hexFromNibbles(text[1], text[2]));
      text = text.drop_front(3);
    } else {
      result[size++] = text[0];
      text = text.drop_front(text.starts_with("\\\\") ? 2 : 1);
    }
  }
  return {result, size};
}

void Lexer::lexSymbol(TokenKind kind) {
  token_.kind = kind;
  if (llvm::isDigit(*cursor_)) return scanSymbolNumber();
  if (isNameCharacter(*cursor_)) return scanName();
  if (*cursor_ != '"') throwExpected("a name or a number after the sigil");
  scanQuotedText();
  hashName();
}

void Lexer::lexMetadataName() {
  const char* end = cursor_;
  while (isNameCharacter(*end) || *end == '\\') ++end;
  token_.kind = end == cursor_ ? TokenKind::Exclamation : TokenKind::MetadataName;
  token_.text = unescape({cursor_, size_t(end - cursor_)});
  cursor_ = end;
}

void Lexer::lexString() {
  token_.kind = TokenKind::String;
  cursor_ = tokenStart_;
  scanQuotedText();
  if (*cursor_ != ':') return;
  ++cursor_;
  token_.kind = TokenKind::Label;
  hashName();
}

void Lexer::lexWord() {
  const char* start = tokenStart_;
  const char* end = start;
  uint64_t suffix = 0;
  for (; isNameCharacter(*end); ++end) suffix = extendSuffix(suffix, *end);
  const llvm::StringRef word(start, size_t(end - start));
  token_.text = word;
  cursor_ = end;
  if (*end == ':') {
    ++cursor_;
    token_.kind = TokenKind::Label;
    hashName();
  } else if (const Keyword* keyword = findKeyword(word, suffix)) {
    token_.kind = keyword->kind;
    token_.value = keyword->value;
  } else if ((*start == 'i' || *start == 'b') && llvm::isDigit(start[1])) {
    const char* widthEnd = start + 1;
    token_.value = scanDigits(widthEnd);
    token_.kind = widthEnd != end ? TokenKind::Word : *start == 'i' ? TokenKind::IntegerType : TokenKind::ByteType;
  } else if (word.starts_with("f0x")) {
    token_.kind = TokenKind::Float;
  } else if (word.starts_with("u0x") || word.starts_with("s0x")) {
    token_.kind = TokenKind::OtherInteger;
  } else {
    token_.kind = word == "..." ? TokenKind::Ellipsis : TokenKind::Word;
  }
}

void Lexer::lexNumber() {
  const bool isNegative = *tokenStart_ == '-';
  const char* digits = isNegative ? tokenStart_ + 1 : tokenStart_;
  const char* end = digits;
  const uint64_t magnitude = scanDigits(end);
  if (*end == ':' && !isNegative) {
    token_.kind = TokenKind::Label;
    cursor_ = tokenStart_;
    scanSymbolNumber();
    ++cursor_;
    return;
  }
  const char* nameEnd = skipNameCharacters(end);
  if (*nameEnd == ':') return lexWord();
  // A keyword, such as the `x` of an array or vector type, may follow an integer without a space.
  const bool isHexadecimal = *end == 'x' && nameEnd > end + 1;
  if (end == digits || *end == '.' || *end == 'e' || isHexadecimal) return lexFloat();
  token_.kind = magnitude <= INT64_MAX ? TokenKind::Integer : TokenKind::OtherInteger;
  token_.value = isNegative ? 0 - magnitude : magnitude;
  token_.text = {tokenStart_, size_t(end - tokenStart_)};
  cursor_ = end;
}

/// Only finds the end of the literal. The conversion checks its syntax.
void Lexer::lexFloat() {
  const char* end = skipNameCharacters(tokenStart_ + 1);
  if (*end == '+') {
    end = skipNameCharacters(end + 1);
  } else if (*end == '(' && end[-1] == 'n') {  // the payload of a NaN
    end = skipNameCharacters(end + 1);
    if (*end == ')') ++end;
  }
  token_.kind = TokenKind::Float;
  token_.text = {tokenStart_, size_t(end - tokenStart_)};
  cursor_ = end;
}

const char* Lexer::skipString(const char* quote) const {
  const void* end = std::memchr(quote + 1, '"', size_t(input_.end() - quote - 1));
  if (end == nullptr) throwInvalidIr("expected a closing quote, found the end of the file", getPosition(quote));
  return static_cast<const char*>(end) + 1;
}

const char* Lexer::skipLineComment(const char* semicolon) const {
  const char* end = semicolon;
  do {
    end += 1 + std::strcspn(end + 1, "\r\n");
  } while (*end == '\0' && end != input_.end());
  return end;
}

const char* Lexer::skipBlockComment(const char* slash) const {
  const size_t end = input_.find("*/", size_t(slash - input_.data()) + 2);
  if (end == llvm::StringRef::npos) throwInvalidIr("expected '*/', found the end of the file", getPosition(slash));
  return input_.data() + end + 2;
}

void Lexer::skipBrackets(TokenKind openingBracket, llvm::SmallVectorImpl<TextPosition>* intrinsicPositions) {
  if (!isAt(openingBracket)) throwExpectedPunctuation(openingBracket);
  // Brackets of the other kinds need no tracking, because valid input nests them properly.
  static constexpr const char* kDelimiters[] = {"()\";/@", "[]\";/@", "{}\";/@", "<>\";/@"};
  const char* delimiters = kDelimiters[unsigned(openingBracket) - unsigned(TokenKind::LeftParen)];
  const int outerDepth = bracketDepth_ - 1;
  const char* next = cursor_;
  while (bracketDepth_ != outerDepth) {
    const char* found = next + std::strcspn(next, delimiters);
    next = found + 1;
    if (*found == delimiters[1]) {
      --bracketDepth_;
    } else if (*found == delimiters[0]) {
      if (++bracketDepth_ > kMaxBracketDepth) throwNestedTooDeeply(getPosition(found));
    } else if (*found == '@') {
      if (intrinsicPositions != nullptr && (*next == 'l' || *next == '"'))
        intrinsicPositions->push_back(getPosition(found));
    } else if (*found == '"') {
      next = skipString(found);
    } else if (*found == ';') {
      next = skipLineComment(found);
    } else if (*found == '/') {
      if (*next == '*') next = skipBlockComment(found);
    } else if (found == input_.end()) {
      throwInvalidIr("expected a '" + llvm::Twine(delimiters[1]) + "' for this '" + llvm::Twine(delimiters[0]) +
                         "', found the end of the file",
                     getPosition());
    }
  }
  tokenStart_ = next - 1;
  cursor_ = next;
  advance();
}

void Lexer::skipTokenOrBrackets() {
  if (isAt(TokenKind::EndOfFile)) throwExpected("more input");
  if (isAtOpeningBracket())
    skipBrackets(token_.kind);
  else
    advance();
}

void Lexer::skipListElement() {
  while (token_.kind < TokenKind::RightParen || token_.kind > TokenKind::Comma) skipTokenOrBrackets();
}

llvm::StringRef Lexer::parseString() {
  const llvm::StringRef text = token_.text;
  if (!consume(TokenKind::String)) throwExpected("a string");
  return text;
}

uint64_t Lexer::parseUnsigned(uint64_t maximum) {
  uint64_t value = token_.value;
  bool isValid = isAt(TokenKind::Integer) && token_.text[0] != '-';
  if (isAt(TokenKind::OtherInteger)) {
    llvm::StringRef digits = token_.text;
    const unsigned radix = digits.consume_front("u0x") ? 16 : 10;
    isValid = !digits.getAsInteger(radix, value);
  }
  if (!isValid) throwExpected("an unsigned integer of at most 64 bits");
  if (value > maximum) throwExpected("an integer of at most " + llvm::Twine(maximum));
  advance();
  return value;
}

std::string Lexer::describeToken() const {
  if (tokenStart_ == input_.end()) return "the end of the file";
  const llvm::StringRef spelling(tokenStart_, size_t(cursor_ - tokenStart_));
  const llvm::StringRef shown =
      spelling.take_front(kMaxQuotedTokenBytes).take_until([](char c) { return uint8_t(c) < ' '; });
  return "'" + shown.str() + (shown.size() < spelling.size() ? "...'" : "'");
}

void Lexer::throwExpected(const llvm::Twine& description) const {
  throwInvalidIr("expected " + description + ", found " + describeToken(), getPosition());
}

void Lexer::throwAtToken(TextPosition position, const llvm::Twine& prefix, const llvm::Twine& suffix) const {
  Lexer lexer(input_, arena_);
  lexer.seek(position);
  throwInvalidIr(prefix + " " + lexer.describeToken() + " " + suffix, position);
}

void Lexer::throwExpectedPunctuation(TokenKind punctuation) const {
  throwExpected("'" + llvm::Twine(getPunctuation(punctuation)) + "'");
}

void Lexer::throwUnexpectedCharacter(const char* pointer) const {
  const std::string found = llvm::isPrint(*pointer) ? std::string{'\'', *pointer, '\''}
                                                    : "the byte 0x" + llvm::toHex(llvm::StringRef(pointer, 1));
  throwInvalidIr("expected a token, found " + found, getPosition(pointer));
}

}  // namespace riptide::source::text
