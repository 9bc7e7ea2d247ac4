// Selects reads and writes of named physical registers.
#include "gcn/isel/special_registers.h"

#include "ir/call_abi.h"

namespace riptide::gcn::isel {

using enum isa::Op;

OperandRange selectReadRegister(SelectionContext& ctx, const FrameRegisters& frame, Value value) {
  const auto reg = PhysicalRegister::makeFromNumber(unsigned(ctx.ir[value].imm));
  if (reg == abi::kReturnAddress) return frame.returnAddress;
  const OperandRange source = reg == abi::kStackPointer
                                  ? frame.dynamicStackBytes
                                  : ctx.makePhysicalRegister(reg, ctx.getValueDwordCount(value));
  const OperandRange result = ctx.createVirtualRegister(Bank::Sgpr, ctx.getValueDwordCount(value));
  for (unsigned i = 0; i < result.dwordCount; ++i)
    ctx.emitInst({.op = s_mov_b32, .flags = kBoundaryFlags}, {result[i]}, {source[i]});
  return result;
}

void selectWriteRegister(SelectionContext& ctx, const FrameRegisters& frame, Value value) {
  const auto reg = PhysicalRegister::makeFromNumber(unsigned(ctx.ir[value].imm));
  const OperandRange source = ctx.getOperandRange(value, 0);
  ctx.mir.startsWithFullExec &= !reg.isInRange(reg::kExec, 2);
  const OperandRange destination =
      reg == abi::kStackPointer ? frame.dynamicStackBytes : ctx.makePhysicalRegister(reg, source.dwordCount);
  for (unsigned i = 0; i < source.dwordCount; ++i)
    ctx.emitInst({.op = s_mov_b32, .flags = kBoundaryFlags}, {destination[i]}, {ctx.ensureScalar(source[i])});
}

OperandRange selectAperture(SelectionContext& ctx, Value value) {
  const bool isLocal = ir::AddressSpace(ctx.ir[value].imm) == ir::AddressSpace::Local;
  return ctx.emitSalu(s_mov_b64, {ctx.makePhysicalRegister(isLocal ? reg::kSharedBase : reg::kPrivateBase, 2)})[1];
}

}  // namespace riptide::gcn::isel
