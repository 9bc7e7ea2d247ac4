// Maps IR values to register banks, and constants to operand ranges.
#include "gcn/isel/context.h"

#include "support/error.h"

namespace riptide::gcn::isel {

/// The operand components reserved for each IR value. More avoids reallocation, but costs memory.
constexpr size_t kReservedComponentsPerValue = 2;

SelectionContext::SelectionContext(Function& function, const ir::Builder& source,
                                   const UniformityInfo& uniformityInfo, const UseCounts& uses)
    : LegalizingBuilder(function, source.getTarget()),
      ir(source.getFunction()),
      irBuilder(source),
      uniformity(uniformityInfo),
      useCounts(uses),
      target(source.getTarget()),
      mir(function),
      ranges_(ir.getValueCount()) {
  reserveComponents(kReservedComponentsPerValue * ir.getValueCount());
}

Bank SelectionContext::getValueBank(Value value) const {
  const ir::Inst& inst = ir[value];
  if (inst.type == ir::Type::Bool || !inst.isOnVectorUnit()) return Bank::Sgpr;
  return inst.flags & ir::flag::kAccumulator ? Bank::Agpr : Bank::Vgpr;
}

OperandRange SelectionContext::makeLeafRange(Value value) {
  const ir::Inst& inst = ir[value];
  if (inst.op == Op::Const)
    return makeConstant(inst.type == ir::Type::Bool ? -inst.imm : inst.imm, getValueDwordCount(value));
  checkInvariant(inst.op == Op::Undef, "an IR value is used before its definition has been selected");
  return makeOperandRange(llvm::SmallVector<OperandComponent, 4>(getValueDwordCount(value)));
}

}  // namespace riptide::gcn::isel
