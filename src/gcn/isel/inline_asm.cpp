// Selects inline assembly: turns its constraints into operand flags and precoloured registers.
#include "gcn/isel/inline_asm.h"

#include "gcn/isel/fixed_registers.h"
#include "llvm/ADT/STLExtras.h"

namespace riptide::gcn::isel {

using enum isa::Op;

OperandRange selectInlineAsm(SelectionContext& ctx, M0Tracker& m0, Value value) {
  using Asm = ir::InlineAsm;
  const Asm& assembly = ctx.ir.inlineAsms[ctx.ir[value].imm];
  llvm::SmallVector<OperandRange, 4> results, sources;
  llvm::SmallVector<uint8_t, 4> firstDwords;
  OperandRange allResults;
  for (const Asm::Operand& output : assembly.outputs) {
    firstDwords.push_back(allResults.dwordCount);
    results.push_back(ctx.createVirtualRegister(Bank(output.kind), output.dwordCount)
                          .withFlags(output.earlyClobber ? Operand::kEarlyClobber : 0));
    allResults = ctx.concatRanges(allResults, results.back());
  }
  for (const Asm::Operand& input : assembly.inputs) {
    const OperandRange inputRange = ctx.getOperandRange(value, sources.size());
    const bool isTied = input.tiedTo >= 0 && !input.fixedRegister;
    if (isTied || input.fixedRegister)
      sources.push_back(ctx.createCopy(Bank(input.kind), inputRange).withFlags(isTied ? Operand::kTied : 0));
    else
      sources.push_back(ctx.ensureBank(Bank(input.kind), inputRange));
  }
  ctx.copyOverlappingSources(sources);
  const Inst& emitted = ctx.emitInst(
      {.op = s_add_u32, .pseudo = Pseudo::Asm, .flags = kBoundaryFlags, .aux = uint32_t(ctx.ir[value].imm)},
      results, sources);
  size_t asmIndex = 0;
  for (Operand& operand : ctx.mir.getOperands(emitted)) {
    if (operand.dwordCount == 0) continue;
    const Asm::Operand& constraint =
        asmIndex < results.size() ? assembly.outputs[asmIndex] : assembly.inputs[asmIndex - results.size()];
    ++asmIndex;
    if (constraint.fixedRegister)
      precolorOperand(operand, *constraint.fixedRegister);
    else if (constraint.tiedTo >= 0)
      operand.tiedDefIndex = firstDwords[constraint.tiedTo];
  }
  if (llvm::is_contained(assembly.clobbers, reg::kM0)) m0.restoreDefault();
  return allResults;
}

}  // namespace riptide::gcn::isel
