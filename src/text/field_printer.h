// Prints the fields that text/fields.h describes.
#pragma once

#include "isa/op.h"
#include "isa/operand_code.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "text/fields.h"
#include "text/writer.h"

namespace riptide::text {

class FieldPrinter {
 public:
  /// `prefix` precedes the first field, if there is one.
  explicit FieldPrinter(const Writer& writer, std::string_view prefix = " ") : writer_(writer), prefix_(prefix) {}

  template <typename Record>
  FieldPrinter& print(Record record, const Record& defaults = {}) {
    mapFields(*this, record, defaults);
    return *this;
  }
  bool hasPrinted() const { return hasPrinted_; }

  template <typename T, typename Format = Plain>
  T mapField(std::string_view name, T value, const std::type_identity_t<T>& defaultValue, Format format = {}) {
    if (areEqual(value, defaultValue, format)) return value;
    writer_ << (hasPrinted_ ? " " : prefix_) << name;
    hasPrinted_ = true;
    if constexpr (std::same_as<T, bool>) {
      if (value) return value;
    }
    printComposite(writer_ << '=', value, format);
    return value;
  }

 private:
  template <typename T>
  static void printComposite(const Writer& writer, const T& value, auto format) {
    if constexpr (Optional<T>) {
      if (value) return printComposite(writer, *value, format);
      writer << "none";
    } else if constexpr (List<T>) {
      llvm::ListSeparator separator;
      writer << '[';
      for (const auto& element : value) printComposite(writer << llvm::StringRef(separator), element, format);
      writer << ']';
    } else {
      printValue(writer, value, format);
    }
  }

  /// Compares structs by their text, so that they need no operator==.
  template <typename T>
  bool areEqual(const T& a, const T& b, auto format) const {
    if constexpr (std::is_scalar_v<T>) {
      return a == b;
    } else {
      const auto formatValue = [&](const T& value) {
        std::string text;
        llvm::raw_string_ostream stream(text);
        printComposite(writer_.redirectTo(stream), value, format);
        return text;
      };
      return formatValue(a) == formatValue(b);
    }
  }

  const Writer& writer_;
  std::string_view prefix_;
  bool hasPrinted_ = false;
};

template <typename T>
void printValue(const Writer& writer, const T& value, Plain) {
  if constexpr (std::same_as<T, bool>) {
    writer << (value ? "true" : "false");
  } else if constexpr (std::integral<T>) {
    writer << +value;
  } else if constexpr (std::same_as<T, std::string>) {
    writer.printString(value);
  } else {
    FieldPrinter(writer << '{', "").print(value);
    writer << '}';
  }
}

void printValue(const Writer& writer, auto value, Hex) { writer << llvm::format_hex(value, 0); }
void printValue(const Writer& writer, auto value, Range) { writer << +value; }
inline void printValue(const Writer& writer, PhysicalRegister value, Register) { writer << formatRegister(value); }

void printValue(const Writer& writer, auto value, Symbol) { writer.printSymbol(uint32_t(value)); }
inline void printValue(const Writer& writer, isa::Op op, Mnemonic) { writer << isa::getOpName(op); }

inline void printValue(const Writer& writer, isa::OperandCode value, OperandName) {
  if (value.isRegister())
    writer << formatRegister(value.getRegister());
  else if (value.isInlineInteger())
    writer << value.getInlineInteger();
  else
    writer << (value.isLiteral() ? "literal" : kInlineFloatNames[value.getInlineFloatIndex()]);
}

/// An enumerator that has no name is printed as its number, which the parser rejects.
void printValue(const Writer& writer, auto value, Keyword format) {
  if (size_t(value) < format.names.size())
    writer << format.names[size_t(value)];
  else
    writer << size_t(value);
}

void printValue(const Writer& writer, auto value, FlagSet format) {
  llvm::ListSeparator separator("|");
  for (const Flag& flag : format.flags)
    if (value & flag.mask) writer << llvm::StringRef(separator) << flag.name;
  if (value == 0) writer << "none";
}

/// Prints the fields of `record` in braces after `prefix`, unless they all equal `defaults`.
template <typename Record>
void printBracedFields(const Writer& writer, const Record& record, const Record& defaults = {},
                       std::string_view prefix = "") {
  const std::string opening = std::string(prefix) + '{';
  if (FieldPrinter(writer, opening).print(record, defaults).hasPrinted()) writer << '}';
}

/// Prints a line of `keyword` and the fields of `record`.
template <typename Record>
void printDeclaration(const Writer& writer, std::string_view keyword, const Record& record) {
  FieldPrinter(writer << "  " << keyword).print(record);
  writer << '\n';
}

/// Like printDeclaration, but prints nothing if all fields have their default values.
template <typename Record>
void printDeclarationUnlessDefault(const Writer& writer, std::string_view keyword, const Record& record,
                                   const Record& defaults = {}) {
  const std::string prefix = "  " + std::string(keyword) + ' ';
  if (FieldPrinter(writer, prefix).print(record, defaults).hasPrinted()) writer << '\n';
}

}  // namespace riptide::text
