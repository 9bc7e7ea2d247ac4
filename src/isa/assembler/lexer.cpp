// The assembly lexer, and a precedence-climbing parser for constant expressions.
#include "isa/assembler/lexer.h"

#include <algorithm>
#include <charconv>

#include "support/error.h"

namespace riptide::isa::syntax {
namespace {

/// Bounds the recursion of `parseUnaryExpression`: deeper expressions are rejected, so the stack cannot overflow.
constexpr unsigned kMaxNestingDepth = 200;

bool isDigit(char character) { return character >= '0' && character <= '9'; }

bool isIdentifierChar(char character) {
  const char lower = char(character | 0x20);
  return (lower >= 'a' && lower <= 'z') || isDigit(character) || character == '_' || character == '.' ||
         character == '$';
}

struct Operator {
  char text[3];
  int precedence;
};

constexpr Operator kOperators[] = {{"<<", 3}, {">>", 3}, {"*", 3}, {"/", 3}, {"%", 3},
                                   {"|", 2},  {"&", 2},  {"^", 2}, {"+", 1}, {"-", 1}};

/// Applies a binary operator with wrapping arithmetic. Returns nullopt for division by zero.
std::optional<int64_t> applyOperator(char operation, int64_t left, int64_t right) {
  const auto a = uint64_t(left), b = uint64_t(right);
  switch (operation) {
    case '<': return b < 64 ? a << b : 0;
    case '>': return b < 64 ? a >> b : 0;
    case '*': return a * b;
    case '|': return a | b;
    case '&': return a & b;
    case '^': return a ^ b;
    case '+': return a + b;
    case '-': return a - b;
    default: break;
  }
  if (right == 0) return std::nullopt;
  if (right == -1) return operation == '/' ? 0 - a : 0;
  return operation == '/' ? left / right : left % right;
}

}  // namespace

std::string_view Lexer::getRemainingText() {
  remaining_.remove_prefix(std::min(remaining_.find_first_not_of(" \t\r"), remaining_.size()));
  return remaining_;
}

bool Lexer::consumeToken(std::string_view punctuation) {
  if (!getRemainingText().starts_with(punctuation)) return false;
  remaining_.remove_prefix(punctuation.size());
  return true;
}

bool Lexer::consumeIdentifier(std::string_view name) { return peekIdentifier() == name && consumeToken(name); }

bool Lexer::consumeCallPrefix(std::string_view name) {
  Lexer lookahead = *this;
  if (!lookahead.consumeIdentifier(name) || !lookahead.consumeToken("(")) return false;
  *this = lookahead;
  return true;
}

void Lexer::expectToken(std::string_view punctuation) {
  if (!consumeToken(punctuation)) throwSyntaxError("expected '" + std::string(punctuation) + "'");
}

std::string_view Lexer::peekIdentifier() {
  const std::string_view text = getRemainingText();
  return {text.begin(), std::ranges::find_if_not(text, isIdentifierChar)};
}

std::string_view Lexer::lexIdentifier() {
  const std::string_view text = peekIdentifier();
  remaining_.remove_prefix(text.size());
  return text;
}

uint32_t Lexer::parseKeyword(KeywordTable table, std::string_view prefix) {
  const std::string_view text = lexIdentifier();
  const std::string_view name = text.substr(text.starts_with(prefix) ? prefix.size() : 0);
  const std::optional<uint32_t> value = findKeywordValue(table, name, target_->generation);
  if (!value)
    throwSyntaxError("'" + std::string(text) + "' is not a valid keyword for this field on this processor");
  return *value;
}

uint32_t Lexer::parseKeywordOrInteger(KeywordTable table, std::string_view prefix, uint32_t max) {
  const std::string_view next = peekIdentifier();
  return next.empty() || isDigit(next[0]) ? uint32_t(parseInteger(0, max)) : parseKeyword(table, prefix) & max;
}

std::optional<double> Lexer::tryParseFloat() {
  const std::string_view text = getRemainingText();
  const size_t digitsEnd = text.find_first_not_of("0123456789", text.starts_with('-') ? 1 : 0);
  if (digitsEnd == std::string_view::npos || (text[digitsEnd] != '.' && text[digitsEnd] != 'e'))
    return std::nullopt;
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::result_out_of_range) throwSyntaxError("floating-point literal is out of range");
  if (error != std::errc{}) return std::nullopt;
  remaining_.remove_prefix(end - text.data());
  return value;
}

int64_t Lexer::parseIntegerLiteral() {
  std::string_view digits = lexIdentifier();
  if (digits.empty() || !isDigit(digits[0]))
    throwSyntaxError(digits.empty() ? "expected an operand" : "unknown name '" + std::string(digits) + "'");
  int base = digits.size() > 1 && digits[0] == '0' ? 8 : 10;
  if (base == 8 && !isDigit(digits[1])) {
    const char radixPrefix = char(digits[1] | 0x20);
    base = radixPrefix == 'x' ? 16 : radixPrefix == 'b' ? 2 : base;
    digits.remove_prefix(base == 8 ? 0 : 2);
  }
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc{} || end != digits.data() + digits.size())
    throwSyntaxError("integer literal is malformed or exceeds 64 bits");
  return int64_t(value);
}

int64_t Lexer::parseUnaryExpression() {
  if (++depth_ > kMaxNestingDepth)
    throwSyntaxError("an expression is nested more than " + std::to_string(kMaxNestingDepth) + " levels deep");
  int64_t value = 0;
  if (consumeToken("(")) {
    value = parseExpression();
    expectToken(")");
  } else if (consumeToken("-")) {
    value = int64_t(0 - uint64_t(parseUnaryExpression()));
  } else if (consumeToken("~")) {
    value = ~parseUnaryExpression();
  } else if (consumeToken("+")) {
    value = parseUnaryExpression();
  } else if (consumeToken("!")) {
    value = parseUnaryExpression() == 0 ? 1 : 0;
  } else {
    value = parseIntegerLiteral();
  }
  --depth_;
  return value;
}

int64_t Lexer::parseBinaryExpression(int minPrecedence) {
  int64_t value = parseUnaryExpression();
  while (true) {
    const auto* next = std::ranges::find_if(
        kOperators, [&](const Operator& op) { return getRemainingText().starts_with(op.text); });
    if (next == std::end(kOperators) || next->precedence < minPrecedence) return value;
    consumeToken(next->text);
    const std::optional<int64_t> result =
        applyOperator(next->text[0], value, parseBinaryExpression(next->precedence + 1));
    if (!result) throwSyntaxError("division by zero");
    value = *result;
  }
}

int64_t Lexer::parseExpression() { return parseBinaryExpression(1); }

int64_t Lexer::parseInteger(int64_t min, int64_t max) {
  const int64_t value = parseExpression();
  if (value < min || value > max)
    throwSyntaxError(std::to_string(value) + " is not between " + std::to_string(min) + " and " +
                     std::to_string(max));
  return value;
}

void Lexer::throwSyntaxError(std::string_view message) const {
  // A longer excerpt gives more context, and makes the message for a generated statement harder to read.
  constexpr size_t kMaxQuotedBytes = 200;
  const bool isLong = statement_.size() > kMaxQuotedBytes;
  throw Error(std::string(message) + " in `" + std::string(statement_.substr(0, kMaxQuotedBytes)) +
              (isLong ? "...`" : "`"));
}

}  // namespace riptide::isa::syntax
