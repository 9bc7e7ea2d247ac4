// From gfx11, v_pk_fmac_f16 replicates a floating-point inline constant into both halves of the operand. llvm-mc
// matches such a constant by its 32-bit pattern: 0x40004000 is the inline constant 2.0, and 0x4000 is a literal.
#pragma once

#include "isa/constants.h"

namespace riptide::isa {

inline bool replicatesInlineFloat(Op op, const Target& target) {
  return op == Op::v_pk_fmac_f16 && target.isAtLeast(Generation::Gfx11);
}

/// Returns the code of the inline constant that a replicating operand reads as `bits`.
inline std::optional<OperandCode> findReplicatedConstant(uint32_t bits, const Target& target) {
  const std::optional<OperandCode> fullCode = findInlineConstant(bits, OperandType::PkF16, target);
  if (fullCode && fullCode->isInlineInteger()) return fullCode;
  if (bits >> 16 != uint16_t(bits)) return std::nullopt;
  const std::optional<OperandCode> halfCode = findInlineConstant(bits >> 16, OperandType::PkF16, target);
  return halfCode && halfCode->isInlineFloat() ? halfCode : std::nullopt;
}

}  // namespace riptide::isa
