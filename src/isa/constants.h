// Conversions between values and their encodings as inline constants or literals.
#pragma once

#include <cstdint>
#include <optional>

#include "isa/inst.h"

namespace riptide::isa {

/// Returns the code of the inline constant that an operand of `type` reads as `bits`. Bits beyond the width of
/// `type` are ignored. A packed operand reads a constant as 32 bits, and only a negative integer also fills the
/// high half. To splat any other value, clear `mod::kOpSelHi` so that both halves read the low half.
std::optional<OperandCode> findInlineConstant(uint64_t bits, OperandType type, const Target& target);

/// Returns the bits that an operand of `type` reads from `operandCode`; the inverse of `findInlineConstant`.
uint64_t getInlineConstantValue(OperandCode operandCode, OperandType type);

/// Returns the 32-bit literal that an operand of `type` reads as `bits`, if one exists. An F64 literal is the high
/// half. A B64 value must have equal sign and zero extensions.
std::optional<uint32_t> encodeLiteral(uint64_t bits, OperandType type);

}  // namespace riptide::isa
