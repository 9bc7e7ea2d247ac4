// The defaults that the printer of machine IR omits and its parser restores.
#include "gcn/text/mir_syntax.h"

#include "gcn/mir/builder.h"
#include "isa/constants.h"

namespace riptide::gcn {

Inst makeDefaultInst(Pseudo pseudo, isa::Op op) {
  switch (pseudo) {
    case Pseudo::None:
      return {.op = op, .form = isa::isVectorAlu(isa::getOpInfo(op).format) ? isa::Form::E64 : isa::Form::Native};
    case Pseudo::Address: return {.op = isa::Op::s_add_u32, .pseudo = pseudo, .aux = ir::kIndirect};
    case Pseudo::Asm: return {.op = isa::Op::s_add_u32, .pseudo = pseudo};  // stands for the clobber of SCC
    case Pseudo::Call: return {.pseudo = pseudo, .aux = ir::kIndirect};
    default: return {.pseudo = pseudo};
  }
}

Function makeDefaultFunction() {
  Function function;
  function.callPreservedVgprs.acrossAllCalls = RegisterSet::makeFull();
  return function;
}

void summarizeOperands(Inst& inst, std::span<const Operand> operands) {
  inst.operandKindMask = 0;
  inst.constraints = 0;
  for (const Operand& operand : operands) {
    inst.operandKindMask |= getKindBit(operand.kind);
    if (!isVirtualRegister(operand.kind)) continue;
    inst.constraints |= operand.flags & Operand::kConstraintMask;
    if (operand.dwordCount > 1) inst.constraints |= Inst::kHasTuple;
  }
  using enum Pseudo;
  if (!isOneOf<None, Copy, Undef, Branch, Spill, Reload, ParallelCopy>(inst.pseudo))
    inst.constraints |= Operand::kConstraintMask;
}

bool encodeConstant(const Inst& inst, uint64_t bits, const Target& target, Operand& operand) {
  const isa::OperandType type = getConstantType(inst, operand);
  operand.kind = OperandKind::Constant;
  operand.value = uint32_t(bits);
  operand.code = isa::findInlineConstant(bits, type, target).value_or(isa::code::kLiteral);
  if (operand.code != isa::code::kLiteral || inst.pseudo == Pseudo::Asm) return true;
  const std::optional<uint32_t> literal = isa::encodeLiteral(bits, type);
  operand.value = literal.value_or(0);
  return literal.has_value();
}

}  // namespace riptide::gcn
