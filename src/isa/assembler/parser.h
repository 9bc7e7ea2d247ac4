// Parses assembly text in llvm-mc syntax, such as inline assembly, into instructions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/inst.h"

namespace riptide::isa {

struct ParsedAssembly {
  std::vector<Inst> insts;
  /// Label names, indexed by the label number in `Op::label` and branch instructions.
  std::vector<std::string> labels;
  /// Relocation symbol names, indexed by `Inst::symbol`.
  std::vector<std::string> symbols;
};

/// Parses `text`, one statement per line; `;` and `//` start comments. A mnemonic without an encoding suffix
/// selects the shortest legal encoding. Throws Error, quoting the statement, if a statement is malformed or
/// illegal.
ParsedAssembly parseAssembly(std::string_view text, const Target& target);

/// Parses one instruction or VOPD pair, which need not be legal. Its labels need not be defined.
ParsedAssembly parseUncheckedStatement(std::string_view statement, const Target& target);

}  // namespace riptide::isa
