// Printers for the immediates and modifiers of an instruction.
#pragma once

#include "isa/inst.h"
#include "isa/syntax/text_stream.h"

namespace riptide::isa::syntax {

/// Prints `Fields::offset` in the syntax of the operation's `Immediate` kind.
void printImmediate(TextStream& text, const Inst& inst, const Target& target);

void printExportTarget(TextStream& text, int32_t exportTarget, const Target& target);

/// Prints the modifiers that follow the operands, each preceded by a space.
void printModifiers(TextStream& text, const Inst& inst, const Target& target);

/// Returns true if the operand in `slot` is printed with `.l` or `.h`.
bool hasHalfSuffix(const Inst& inst, unsigned slot, const Target& target);

}  // namespace riptide::isa::syntax
