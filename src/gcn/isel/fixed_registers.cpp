// Emits instructions whose operands are precoloured to physical registers.
#include "gcn/isel/fixed_registers.h"

namespace riptide::gcn::isel {

void emitWithFixedRegisters(SelectionContext& ctx, Inst inst, std::span<const OperandRange> results,
                            std::span<const PhysicalRegister> resultRegs, std::span<const OperandRange> sources,
                            std::span<const PhysicalRegister> sourceRegs) {
  const Inst& emitted = ctx.emitInst(inst, results, sources);
  for (auto [operands, regs] :
       {std::pair(ctx.mir.getDefs(emitted), resultRegs), std::pair(ctx.mir.getUses(emitted), sourceRegs)}) {
    size_t index = 0;
    for (Operand& operand : operands)
      if (operand.dwordCount != 0) precolorOperand(operand, regs[index++]);
  }
}

}  // namespace riptide::gcn::isel
