// The text of R600 machine IR, in the syntax of docs/ir-syntax.md: the lines between a function's braces.
#pragma once

#include "r600/function.h"
#include "text/reader.h"
#include "text/writer.h"

namespace riptide::r600 {

inline constexpr std::string_view kOpcodeNames[] = {
#define ALU(name, sources, old, code, slots) #name,
#include "r600/opcodes.def"
};

void printMachineIr(const Function& function, const text::Writer& writer);

/// Returns the text of `inst` without its fields, for error messages. Symbols are printed by index.
std::string formatInst(const Inst& inst);

/// Fills the empty `function`, and stops at the closing brace. Throws text::SyntaxError for malformed text.
void parseMachineIr(text::Reader& reader, Function& function);

}  // namespace riptide::r600
