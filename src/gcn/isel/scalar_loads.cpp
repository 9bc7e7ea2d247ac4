// Selects loads through the scalar cache.
#include "gcn/isel/scalar_loads.h"

#include "gcn/code.h"
#include "gcn/isel/integer_arithmetic.h"
#include "isa/encoding/legality.h"

namespace riptide::gcn::isel {

using enum isa::Op;
using ir::MemoryOperand;
namespace slot = ir::slot;

OperandRange selectScalarLoad(SelectionContext& ctx, DescriptorCache& descriptors, AddressSelector& addresses,
                              Value value) {
  static constexpr isa::Op kLoads[] = {s_load_b32, s_load_b64, s_load_b128, s_load_b256, s_load_b512};
  const MemoryOperand& access = ctx.ir.getMemoryOperand(value);
  const unsigned dwordCount = ctx.getValueDwordCount(value);
  // Widening the load to the next 16-byte boundary cannot fault.
  const unsigned readableDwordCount = access.align >= 16 && dwordCount > 2 ? roundUp(dwordCount, 4) : dwordCount;
  const OperandRange result = ctx.createVirtualRegister(Bank::Sgpr, readableDwordCount);
  const Value pointer = ctx.ir.getOperand(value, slot::kBase);
  OperandRange base =
      ctx.ir.hasOpcode(pointer, Op::Concat) ? descriptors.ensureSgprsAtDefinition(pointer) : ctx.getRange(pointer);
  OperandRange registerOffset = ctx.ir.isConst(ctx.ir.getOperand(value, slot::kOffset), 0)
                                    ? OperandRange{}
                                    : ctx.getOperandRange(value, slot::kOffset);
  if (registerOffset && !ctx.target.isAtLeast(Generation::Gfx9)) {
    base = emitAdd64(ctx, false, base, ctx.concatRanges(registerOffset, ctx.makeConstant(0)));
    registerOffset = {};
  }
  for (unsigned firstDword = 0; firstDword < dwordCount;) {
    const unsigned loadDwordCount = std::bit_floor(readableDwordCount - firstDword);
    int32_t offset = access.offset + int32_t(4 * firstDword);
    const OperandRange address = ctx.ensureSgprs(addresses.legalizeOffset(base, offset, s_load_b32));
    // A load that is replayed after a page fault reads its address again, so the result is early-clobber.
    const bool mayReplay = loadDwordCount > 1 && mayBeEnabled(ctx.target.xnack);
    ctx.emitInst({.op = kLoads[std::countr_zero(loadDwordCount)],
                  .flags = Inst::kHasMemoryOperand,
                  .aux = uint32_t(ctx.ir[value].imm),
                  .fields = {offset, access.isInvariant ? hint::kInvariantLoad : 0}},
                 {result.slice(firstDword, loadDwordCount).withFlags(mayReplay ? Operand::kEarlyClobber : 0)},
                 {address, registerOffset ? ctx.ensureSgprs(registerOffset) : OperandRange{}});
    firstDword += loadDwordCount;
  }
  return result.slice(0, dwordCount);
}

OperandRange selectScalarBufferLoad(SelectionContext& ctx, DescriptorCache& descriptors, AddressSelector& addresses,
                                    Value value) {
  static constexpr isa::Op kLoads[] = {s_buffer_load_b32, s_buffer_load_b64, s_buffer_load_b128, s_buffer_load_b256,
                                       s_buffer_load_b512};
  // Out-of-bounds reads return zero, so the load can always be widened.
  const OperandRange result = ctx.createVirtualRegister(Bank::Sgpr, std::bit_ceil(ctx.getValueDwordCount(value)));
  const isa::Op op = kLoads[std::countr_zero(result.dwordCount)];
  const OperandRange descriptor = descriptors.ensureSgprsAtDefinition(ctx.ir.getOperand(value, slot::kBase));
  int32_t offset = ctx.ir.getMemoryOperand(value).offset;
  OperandRange registerOffset = ctx.ir.isConst(ctx.ir.getOperand(value, slot::kOffset), 0)
                                    ? OperandRange{}
                                    : ctx.getOperandRange(value, slot::kOffset);
  const bool fits = isa::getOffsetRange(op, ctx.target).contains(offset) && offset % 4 == 0;
  if (!fits || (registerOffset && !ctx.target.isAtLeast(Generation::Gfx9))) {
    registerOffset = addresses.addBaseOffset(ctx.getOperandRange(value, slot::kOffset), offset);
    offset = 0;
  }
  ctx.emitInst(
      {.op = op,
       .flags = Inst::kHasMemoryOperand,
       .aux = uint32_t(ctx.ir[value].imm),
       .fields = {offset, hint::kInvariantLoad}},
      {result.withFlags(result.dwordCount > 1 && mayBeEnabled(ctx.target.xnack) ? Operand::kEarlyClobber : 0)},
      {descriptor, registerOffset ? ctx.ensureSgprs(registerOffset) : OperandRange{}});
  return result.slice(0, ctx.getValueDwordCount(value));
}

}  // namespace riptide::gcn::isel
