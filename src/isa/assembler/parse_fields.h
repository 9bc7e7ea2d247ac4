// Parsers for the operands, immediates and modifiers of an `Inst`.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "isa/assembler/lexer.h"
#include "isa/inst.h"

namespace riptide::isa::syntax {

/// Interns names, and assigns IDs in order of first use.
class NameTable {
 public:
  explicit NameTable(std::vector<std::string>& names) : names_(names) {}

  uint32_t internName(std::string_view name) {
    const auto [entry, isNew] = ids_.try_emplace(std::string(name), uint32_t(names_.size()));
    if (isNew) names_.emplace_back(name);
    return entry->second;
  }

 private:
  std::vector<std::string>& names_;
  std::unordered_map<std::string, uint32_t> ids_;
};

/// Parses a register or register tuple, if one is next. A `.h` suffix sets `mod::kHigh`.
std::optional<Operand> tryParseRegister(Lexer& lexer);

/// Parses `off`, or a register, constant or relocation with its source modifiers, into `slot`.
void parseOperand(Lexer& lexer, Inst& inst, unsigned slot, NameTable& symbols);

/// Parses any `Immediate` except a label reference, and returns the value for `Fields::offset`.
int32_t parseImmediate(Lexer& lexer, const OpInfo& opInfo);
int32_t parseExportTarget(Lexer& lexer);
/// Parses the text after `offset:swizzle(`.
int32_t parseSwizzle(Lexer& lexer);
/// Parses the text after `format:`.
uint32_t parseBufferFormat(Lexer& lexer);

/// Parses modifiers up to `::` or the end of the statement. Returns the form that they require: Native, Sdwa, Dpp,
/// Dpp8, or E64 for op_sel. SDWA selects are stored in `sdwaControl`, because `sext` alone can also require SDWA.
Form parseModifiers(Lexer& lexer, Inst& inst, uint32_t& sdwaControl);

}  // namespace riptide::isa::syntax
