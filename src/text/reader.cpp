// Lexes words, numbers, strings, symbols and registers, and formats syntax errors.
#include "text/reader.h"

#include <llvm/Support/Error.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "isa/assembler/parse_fields.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "support/spelling_suggestion.h"
#include "text/writer.h"

namespace riptide::text {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

const llvm::fltSemantics& getFloatSemantics(unsigned bitCount) {
  if (bitCount == 16) return llvm::APFloat::IEEEhalf();
  return bitCount == 32 ? llvm::APFloat::IEEEsingle() : llvm::APFloat::IEEEdouble();
}

}  // namespace

Reader::Reader(std::string_view source, std::string_view fileName) : source_(source), fileName_(fileName) {
  if (source_.starts_with(kByteOrderMark)) source_.remove_prefix(kByteOrderMark.size());
  skipBlankLines();
}

Position Reader::getPosition() {
  position_ = std::min(source_.find_first_not_of(" \t\r", position_), source_.size());
  return position_;
}

char Reader::peekCharacter() { return isAtEnd() || source_[position_] == ';' ? '\n' : source_[position_]; }

bool Reader::isAtBodyEnd() {
  if (isAtEnd()) throwExpected("'}'");
  return peekCharacter() == '}';
}

void Reader::skipBlankLines() {
  while (!isAtEnd() && isAtLineEnd()) position_ = std::min(source_.find('\n', position_), source_.size() - 1) + 1;
}

void Reader::expectLineEnd() {
  if (!isAtLineEnd()) throwExpected("the end of the line");
  skipBlankLines();
}

void Reader::skipLine() {
  position_ = std::min(source_.find('\n', position_), source_.size());
  skipBlankLines();
}

void Reader::skipToken() {
  if (peekCharacter() == '"')
    parseString();
  else if (!isAtLineEnd())
    position_ += std::max<size_t>(peekWord().size(), 1);
}

bool Reader::consumeToken(std::string_view punctuation) {
  if (!source_.substr(getPosition()).starts_with(punctuation)) return false;
  position_ += punctuation.size();
  return true;
}

void Reader::expectToken(std::string_view punctuation) {
  if (!consumeToken(punctuation)) throwExpected("'" + std::string(punctuation) + "'");
}

std::string_view Reader::peekWord() {
  const std::string_view rest = source_.substr(getPosition());
  return {rest.begin(), std::ranges::find_if_not(rest, isWordCharacter)};
}

bool Reader::consumeWord(std::string_view word) { return peekWord() == word && consumeToken(word); }

std::string_view Reader::parseWord(std::string_view description) {
  const std::string_view word = peekWord();
  if (word.empty()) throwExpected(description);
  position_ += word.size();
  return word;
}

unsigned Reader::parseKeyword(std::span<const std::string_view> names, std::string_view description) {
  const Position start = getPosition();
  const std::string_view word = parseWord(description);
  const auto found = std::ranges::find(names, word);
  if (found == names.end())
    throwError(start,
               "'" + std::string(word) + "' is not " + std::string(description) + suggestSpelling(word, names, ""));
  return unsigned(found - names.begin());
}

std::string_view Reader::takeTextUntil(char delimiter) {
  const Position start = getPosition();
  position_ = std::min(source_.find_first_of(std::string{delimiter, ';', '\r', '\n'}, start), source_.size());
  return source_.substr(start, position_ - start);
}

uint64_t Reader::parseUnsigned(uint64_t max) {
  if (!llvm::isDigit(peekCharacter())) throwExpected("an unsigned integer");
  const Position start = getPosition();
  const llvm::StringRef word = parseWord("an integer");
  const bool isHex = word.starts_with("0x");
  uint64_t value = 0;
  if (word.drop_front(isHex ? 2 : 0).getAsInteger(isHex ? 16 : 10, value))
    throwError(start, "'" + word.str() + "' is not an integer of at most 64 bits");
  if (value > max) throwError(start, word.str() + " is out of range; the maximum is " + std::to_string(max));
  return value;
}

int64_t Reader::parseSigned(int64_t min, int64_t max) {
  const Position start = getPosition();
  if (!consumeToken("-")) return int64_t(parseUnsigned(max));
  const uint64_t magnitude = parseUnsigned(UINT64_MAX);
  if (magnitude > 0 - uint64_t(min))
    throwError(start, "-" + std::to_string(magnitude) + " is out of range; the minimum is " + std::to_string(min));
  return int64_t(0 - magnitude);
}

bool Reader::isAtConstant() { return peekCharacter() == '-' || llvm::isDigit(peekCharacter()); }

Constant Reader::parseConstant() {
  if (!isAtConstant()) throwExpected("a constant");
  Reader numberReader = *this;
  const Position start = getPosition();
  const bool isNegative = consumeToken("-");
  const std::string_view word = parseWord("a number");
  const bool isFloat = !word.starts_with("0x") && word.find_first_of(".e") != std::string_view::npos;
  if (isFloat && word.ends_with('e') && (consumeToken("-") || consumeToken("+"))) parseWord("an exponent");
  const std::string_view spelling = source_.substr(start, position_ - start);

  static constexpr std::string_view kTypes[] = {"b16", "b32", "b64"};
  const unsigned bitCount = consumeToken(":") ? 16 << parseKeyword(kTypes, "the type of a constant") : 32;
  const uint64_t mask = UINT64_MAX >> (64 - bitCount);
  Constant constant{.dwordCount = bitCount == 64 ? 2U : 1U};
  if (!isFloat) {
    constant.bits =
        isNegative ? numberReader.parseSigned(int64_t(~(mask >> 1)), 0) & mask : numberReader.parseUnsigned(mask);
    return constant;
  }
  llvm::APFloat value(getFloatSemantics(bitCount));
  const auto status =
      llvm::expectedToOptional(value.convertFromString(spelling, llvm::APFloat::rmNearestTiesToEven));
  if (!status || (*status & llvm::APFloat::opOverflow))
    throwError(start, "'" + std::string(spelling) + "' is not a finite floating-point number of " +
                          std::to_string(bitCount) + " bits");
  constant.bits = value.bitcastToAPInt().getZExtValue();
  return constant;
}

std::string Reader::parseString() {
  const Position start = getPosition();
  expectToken("\"");
  std::string text;
  for (;; ++position_) {
    if (position_ == source_.size() || source_[position_] == '\n') throwError(start, "unterminated string");
    if (source_[position_] == '"') break;
    text += source_[position_];
    if (text.back() != '\\') continue;
    const std::string_view escape = source_.substr(position_ + 1, 2);
    if (escape.starts_with('\\')) {
      ++position_;
    } else if (escape.size() == 2 && std::ranges::all_of(escape, llvm::isHexDigit)) {
      text.back() = char(llvm::hexFromNibbles(escape[0], escape[1]));
      position_ += 2;
    } else {
      throwError(position_, "expected '\\' or two hexadecimal digits after '\\'");
    }
  }
  ++position_;
  return text;
}

std::string Reader::parseSymbolName() {
  expectToken("@");
  return peekCharacter() == '"' ? parseString() : std::string(parseWord("a symbol name"));
}

bool Reader::isAtRegister() const {
  Reader lookahead = *this;
  const Position start = lookahead.getPosition();
  isa::syntax::Lexer lexer(lookahead.takeTextUntil(' '), *target);
  return reportErrorsAt(start, [&] { return isa::syntax::tryParseRegister(lexer).has_value(); });
}

isa::Operand Reader::parseRegister() {
  const Position start = getPosition();
  Reader end = *this;
  end.parseWord("a register");
  if (end.consumeToken("[")) {
    end.takeTextUntil(']');
    end.expectToken("]");
  }
  isa::syntax::Lexer lexer(source_.substr(start, end.getPosition() - start), *target);
  const auto operand = reportErrorsAt(start, [&] { return isa::syntax::tryParseRegister(lexer); });
  if (!operand || operand->mods != 0 || !lexer.isAtEnd()) throwExpected("a register");
  *this = end;
  return *operand;
}

std::string Reader::formatPosition(Position position) const {
  const std::string_view prefix = source_.substr(0, position);
  const size_t lineStart = prefix.rfind('\n') + 1;
  return std::string(fileName_) + ':' + std::to_string(std::ranges::count(prefix, '\n') + 1) + ':' +
         std::to_string(position - lineStart + 1);
}

void Reader::throwError(Position position, const std::string& message) const {
  throw SyntaxError(formatPosition(position) + ": " + message);
}

void Reader::throwExpected(std::string_view description) {
  const std::string token = peekWord().empty() ? std::string(1, peekCharacter()) : std::string(peekWord());
  const std::string found = isAtEnd()       ? "the end of the file"
                            : isAtLineEnd() ? "the end of the line"
                                            : "'" + token + "'";
  throwError(getPosition(), "expected " + std::string(description) + ", found " + found);
}

}  // namespace riptide::text
