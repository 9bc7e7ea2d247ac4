#include "gcn/mir/builder.h"

#include "isa/constants.h"
#include "support/error.h"

namespace riptide::gcn {

OperandRange Builder::makeOperandRange(std::span<const OperandComponent> components) {
  const OperandRange range{uint32_t(components_.size()), uint8_t(components.size())};
  for (OperandComponent component : components) components_.push_back(component);
  return range;
}

OperandRange Builder::concatRanges(OperandRange low, OperandRange high) {
  const OperandRange range{uint32_t(components_.size()), uint8_t(low.dwordCount + high.dwordCount)};
  for (OperandRange part : {low, high})
    for (unsigned i = 0; i < part.dwordCount; ++i) components_.push_back(getComponent(part, i));
  return range;
}

OperandRange Builder::createLaneMaskRegister() {
  const OperandRange range = createVirtualRegister(Bank::Sgpr, target_.getLaneMaskDwordCount());
  function_.vregs[getComponent(range).getVreg()].isLaneMask = true;
  return range;
}

OperandRange Builder::createMultiDefRegister(Bank bank, unsigned dwordCount) {
  const OperandRange range = createVirtualRegister(bank, dwordCount);
  for (OperandComponent component : getComponents(range))
    function_.vregs[component.getVreg()].hasMultipleDefs = true;
  return range;
}

OperandRange Builder::makeConstant(uint64_t bits, unsigned dwordCount) {
  const OperandRange range = makeConstant(uint32_t(bits));
  if (dwordCount > 1) makeConstant(uint32_t(bits >> 32));
  return range.slice(0, dwordCount);
}

OperandRange Builder::makePhysicalRegister(PhysicalRegister first, unsigned dwordCount) {
  const OperandRange range{uint32_t(components_.size()), uint8_t(dwordCount)};
  for (unsigned i = 0; i < dwordCount; ++i) components_.push_back({(first + i).getNumber(), OperandKind::Physical});
  return range;
}

void Builder::createTuple(std::span<const OperandComponent> members) {
  const TupleId tuple =
      function_.tuples.addElement({uint32_t(function_.tupleMembers.size()), uint32_t(members.size())});
  for (unsigned i = 0; i < members.size(); ++i) {
    function_.tupleMembers.push_back(members[i].getVreg());
    function_.vregs[members[i].getVreg()].tuple = tuple;
    function_.vregs[members[i].getVreg()].tupleIndex = uint8_t(i);
  }
}

void Builder::addTupleTail(OperandRange range) {
  if (!function_.vregs[getComponent(range).getVreg()].tuple &&
      !function_.vregs[getComponent(range, 1).getVreg()].tuple)
    createTuple(getComponents(range));
  for (OperandComponent component : getComponents(range).subspan(1))
    function_.operandPool.push_back({component.value, {}, component.kind});
}

void Builder::encodeConstant(const Inst& inst, OperandRange range, Operand& operand) const {
  const isa::OperandType type = getConstantType(inst, operand);
  operand.code = isa::findInlineConstant(getConstantValue(range), type, target_).value_or(isa::code::kLiteral);
  if (operand.code == isa::code::kLiteral && inst.pseudo != Pseudo::Asm)
    operand.value = isa::encodeLiteral(getConstantValue(range), type).value();
}

[[gnu::always_inline]] inline void Builder::addOperand(Inst& inst, OperandRange range, unsigned slot) {
  const OperandComponent first = getComponent(range);
  function_.operandPool.push_back(
      {first.value, {}, first.kind, range.dwordCount, range.modifiers, uint8_t(slot), uint8_t(range.flags)});
  inst.operandKindMask |= getKindBit(first.kind);
  if (isVirtualRegister(first.kind)) {
    inst.constraints |= range.flags;
    if (range.dwordCount > 1) {
      inst.constraints |= Inst::kHasTuple;
      addTupleTail(range);
    }
  } else if (first.kind == OperandKind::Constant) {
    encodeConstant(inst, range, function_.operandPool.back());
  } else {
    checkInvariant(first.kind != OperandKind::Undef, "Builder::addOperand received an operand of kind Undef");
    function_.operandPool.back().code =
        first.kind == OperandKind::Physical ? isa::OperandCode(first.getRegister()) : isa::code::kLiteral;
  }
}

Inst& Builder::emitInst(const Inst& prototype, std::span<const OperandRange> results,
                        std::span<const OperandRange> sources) {
  function_.blocks[block_].push_back(function_.insts.addElement(prototype));
  Inst& inst = function_.insts.back();
  inst.firstOperand = uint32_t(function_.operandPool.size());
  inst.origin = origin_;
  for (unsigned slot = 0; slot < results.size(); ++slot) {
    if (!results[slot]) continue;
    addOperand(inst, results[slot], slot);
    const OperandComponent result = getComponent(results[slot]);
    if (isVirtualRegister(result.kind)) {
      // The schedulers track only def-use dependences of SSA values, not anti or output dependences.
      if (function_.vregs[result.getVreg()].hasMultipleDefs) inst.flags |= Inst::kSchedulingBoundary;
    } else if (result.getRegister() != reg::kNull) {
      inst.flags |= Inst::kHasSideEffects | (result.getRegister() == reg::kM0 ? Inst::kSchedulingBoundary : 0);
    }
  }
  inst.defCount = uint16_t(function_.operandPool.size() - inst.firstOperand);
  for (unsigned slot = 0; slot < sources.size(); ++slot)
    if (sources[slot]) addOperand(inst, sources[slot], slot);
  inst.operandCount = uint16_t(function_.operandPool.size() - inst.firstOperand);
  if (!isOneOf<Pseudo::None, Pseudo::Copy, Pseudo::Undef, Pseudo::Branch>(inst.pseudo))
    inst.constraints |= Operand::kConstraintMask;
  return inst;
}

void Builder::emitCopy(OperandRange destination, OperandRange sourceRange) {
  for (unsigned i = 0; i < destination.dwordCount; ++i) {
    const OperandComponent source = getComponent(sourceRange, i);
    if (source.kind == OperandKind::Undef) {
      emitUndef(destination[i]);
      continue;
    }
    emitInst({.pseudo = Pseudo::Copy}, {destination[i]}, {sourceRange[i]});
    if (source.kind != OperandKind::Constant || !isVirtualRegister(getComponent(destination, i).kind)) continue;
    VirtualRegisterInfo& info = function_.vregs[getComponent(destination, i).getVreg()];
    info.isRematerializable = !info.hasMultipleDefs;
    info.constantValue = source.value;
  }
}

}  // namespace riptide::gcn
