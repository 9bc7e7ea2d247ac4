// Legality rules that apply to only a few operations, and so are not represented in the tables.
#pragma once

#include "isa/inst.h"

namespace riptide::isa {

/// Returns an error message if `inst` violates a restriction, or null. Operand kinds and widths must already be
/// valid.
const char* checkRestrictions(const Inst& inst, const Target& target);

/// Checks the modifiers of the VALU operand in `slot`. Returns an error message, or null.
const char* checkVectorOperand(const Inst& inst, unsigned slot, const Target& target);

/// Checks the constant or special register in `slot`. Returns an error message, or null.
const char* checkSpecialOperand(const Inst& inst, unsigned slot, const Target& target);

}  // namespace riptide::isa
