// Parses the fields that text/fields.h describes. They may come in any order.
#pragma once

#include <limits>
#include <vector>

#include "llvm/ADT/STLExtras.h"
#include "support/spelling_suggestion.h"
#include "text/fields.h"
#include "text/isa_fields.h"
#include "text/reader.h"

namespace riptide::text {

/// Parses one field.
class FieldParser {
 public:
  explicit FieldParser(Reader& reader)
      : reader_(reader), position_(reader.getPosition()), name_(reader.parseWord("a field name")) {}

  template <typename Record>
  void parseInto(Record& record) {
    mapFields(*this, record, record);
    if (!hasMatched_)
      reader_.throwError(position_,
                         "unknown field '" + std::string(name_) + "'" + suggestSpelling(name_, otherNames_, ""));
  }

  template <typename T, typename Format = Plain>
  T mapField(std::string_view name, T value, const std::type_identity_t<T>& /*defaultValue*/, Format format = {}) {
    if (name != name_ || hasMatched_) {
      otherNames_.push_back(name);
      return value;
    }
    hasMatched_ = true;
    if constexpr (std::same_as<T, bool>) {
      if (reader_.peekCharacter() != '=') return true;
    }
    reader_.expectToken("=");
    T parsed{};
    parseComposite(parsed, format);
    return parsed;
  }

 private:
  template <typename T>
  void parseComposite(T& value, auto format) {
    if constexpr (Optional<T>) {
      if (!reader_.consumeWord("none")) parseComposite(value.emplace(), format);
    } else if constexpr (List<T>) {
      reader_.expectToken("[");
      if constexpr (requires { value.emplace_back(); }) {
        if (reader_.consumeToken("]")) return;
        do parseComposite(value.emplace_back(), format);
        while (reader_.consumeToken(","));
      } else {
        for (auto& element : value) {
          if (&element != value.data()) reader_.expectToken(",");
          parseComposite(element, format);
        }
      }
      reader_.expectToken("]");
    } else {
      parseValue(reader_, value, format);
    }
  }

  Reader& reader_;
  Position position_;
  std::string_view name_;
  bool hasMatched_ = false;
  llvm::SmallVector<std::string_view, 64> otherNames_;
};

/// Parses fields into `record` for as long as a word follows.
void parseFields(Reader& reader, auto& record) {
  while (!reader.peekWord().empty()) FieldParser(reader).parseInto(record);
}

/// Parses fields in braces, if a brace follows.
void parseBracedFields(Reader& reader, auto& record) {
  if (!reader.consumeToken("{")) return;
  parseFields(reader, record);
  reader.expectToken("}");
}

/// Parses a line of `keyword` and the fields of `record`, if one follows. Returns whether it did.
bool parseDeclaration(Reader& reader, std::string_view keyword, auto& record) {
  if (!reader.consumeWord(keyword)) return false;
  parseFields(reader, record);
  reader.expectLineEnd();
  return true;
}

/// Like parseDeclaration, but appends a new record to `records`.
template <typename Record>
bool parseListDeclaration(Reader& reader, std::string_view keyword, std::vector<Record>& records) {
  return reader.peekWord() == keyword && parseDeclaration(reader, keyword, records.emplace_back());
}

/// Parses the `<...>` of text/isa_fields.h, if it follows.
inline isa::Fields parseAssemblyModifiers(Reader& reader, isa::Op op) {
  if (!reader.consumeToken("<")) return {};
  const Position start = reader.getPosition();
  const std::string_view text = reader.takeTextUntil('>');
  reader.expectToken(">");
  return reader.reportErrorsAt(start, [&] { return assembleModifiers(text, op, *reader.target); });
}

template <typename T>
void parseValue(Reader& reader, T& value, Plain) {
  if constexpr (std::same_as<T, bool>) {
    static constexpr std::string_view kNames[] = {"false", "true"};
    value = reader.parseKeyword(kNames, "true or false") != 0;
  } else if constexpr (std::unsigned_integral<T>) {
    value = T(reader.parseUnsigned(std::numeric_limits<T>::max()));
  } else if constexpr (std::signed_integral<T>) {
    value = T(reader.parseSigned(std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
  } else if constexpr (std::same_as<T, std::string>) {
    value = reader.parseString();
  } else {
    if (reader.peekCharacter() != '{') reader.throwExpected("'{'");
    parseBracedFields(reader, value);
  }
}

void parseValue(Reader& reader, auto& value, Hex) { parseValue(reader, value, Plain{}); }
void parseValue(Reader& reader, auto& value, Symbol) { value = reader.parseSymbol(); }

inline void parseValue(Reader& reader, isa::Op& op, Mnemonic) {
  op = isa::Op(reader.parseKeyword(getMnemonics(), "an instruction"));
}

template <typename T>
void parseValue(Reader& reader, T& value, Range range) {
  const Position start = reader.getPosition();
  const int64_t parsed = reader.parseSigned(INT64_MIN, range.max);
  if (parsed < range.min)
    reader.throwError(start,
                      std::to_string(parsed) + " is out of range; the minimum is " + std::to_string(range.min));
  value = T(parsed);
}

inline void parseValue(Reader& reader, isa::OperandCode& value, OperandName) {
  if (reader.consumeWord("literal"))
    value = isa::code::kLiteral;
  else if (llvm::is_contained(kInlineFloatNames, reader.peekWord()))
    value = isa::OperandCode::makeInlineFloat(reader.parseKeyword(kInlineFloatNames, "an inline constant"));
  else if (reader.isAtRegister())
    value = reader.parseRegister().code;
  else
    value = isa::OperandCode::makeInlineInteger(
        int(reader.parseSigned(isa::kMinInlineInteger, isa::kMaxInlineInteger)));
}

inline void parseValue(Reader& reader, PhysicalRegister& value, Register) {
  const Position start = reader.getPosition();
  const isa::Operand operand = reader.parseRegister();
  if (operand.dwordCount != 1) reader.throwError(start, "expected a register of one dword");
  value = operand.getRegister();
}

template <typename T>
void parseValue(Reader& reader, T& value, Keyword format) {
  value = T(reader.parseKeyword(format.names, "a value of this field"));
}

void parseValue(Reader& reader, auto& value, FlagSet format) {
  if (reader.consumeWord("none")) return;
  const auto names = llvm::to_vector(llvm::map_range(format.flags, std::mem_fn(&Flag::name)));
  do value |= format.flags[reader.parseKeyword(names, "a flag of this field")].mask;
  while (reader.consumeToken("|"));
}

}  // namespace riptide::text
