// Emits instructions whose operands are precoloured to physical registers.
#pragma once

#include "gcn/isel/context.h"

namespace riptide::gcn::isel {

inline void precolorOperand(Operand& operand, PhysicalRegister reg) {
  operand.code = reg;
  operand.flags |= Operand::kPrecolored;
}

/// Emits `inst` with each present operand precoloured to the next entry of `resultRegs` or `sourceRegs`.
void emitWithFixedRegisters(SelectionContext& ctx, Inst inst, std::span<const OperandRange> results,
                            std::span<const PhysicalRegister> resultRegs, std::span<const OperandRange> sources,
                            std::span<const PhysicalRegister> sourceRegs);

}  // namespace riptide::gcn::isel
