// Writes the tokens that the textual forms of a function share. docs/ir-syntax.md describes the syntax.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/raw_ostream.h"
#include "target/target.h"

namespace riptide::text {

/// Returns whether `character` can be part of an unquoted word.
constexpr bool isWordCharacter(char character) {
  return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
         (character >= '0' && character <= '9') || character == '_' || character == '.' || character == '$';
}

bool isWord(std::string_view text);

/// Returns the assembly name of `dwordCount` registers from `first`. The inverse is Reader::parseRegister.
std::string formatRegister(PhysicalRegister first, unsigned dwordCount = 1);

struct Writer {
  template <typename T>
  const Writer& operator<<(const T& value) const {
    out << value;
    return *this;
  }

  /// Returns a copy of this writer that writes to `stream`.
  Writer redirectTo(llvm::raw_ostream& stream) const { return {stream, target, getSymbolName, vliwOpcodeNames}; }

  /// Writes `text` in quotes, with `\XX` escapes as in LLVM IR.
  void printString(std::string_view text) const;
  void printSymbol(uint32_t symbol) const;
  /// Writes a constant of `bitCount` (16, 32 or 64) bits, as a decimal fraction if `isFloat` and it is finite.
  void printConstant(uint64_t bits, unsigned bitCount, bool isFloat) const;

  llvm::raw_ostream& out;
  const Target& target;
  llvm::function_ref<std::string_view(uint32_t)> getSymbolName;
  std::span<const std::string_view> vliwOpcodeNames;  // indexed by r600::Opcode
};

}  // namespace riptide::text
