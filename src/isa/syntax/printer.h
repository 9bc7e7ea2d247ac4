// Prints instructions in llvm-mc syntax. llvm-mc assembles the text to the same bytes as the encoder.
#pragma once

#include <cstdint>
#include <string>

#include "isa/inst.h"

namespace riptide::isa {

/// Prints the names of the labels and symbols that a `Fixup` refers to.
class NamePrinter {
 public:
  virtual ~NamePrinter() = default;
  virtual void appendLabel(std::string& out, uint32_t label) const = 0;
  virtual void appendSymbol(std::string& out, uint32_t symbol) const = 0;
};

/// Appends `inst` to `out` without indentation or newline; a label prints as `NAME:`. A DualX prints the whole
/// pair, so its DualY must follow it in memory; a DualY prints nothing. If `names` is null, labels and symbols
/// print as `.L1` and `symbol1`.
void print(std::string& out, const Inst& inst, const Target& target, const NamePrinter* names = nullptr);

/// Returns `inst` as text for diagnostics. A VOPD component is printed alone.
std::string formatInst(const Inst& inst, const Target& target);

void printRegister(std::string& out, Operand operand);

}  // namespace riptide::isa
