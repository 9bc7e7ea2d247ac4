// Selects the function entry: the live-in registers of the ABI, and the values derived from them.
#include "gcn/isel/entry.h"

#include "gcn/isel/fixed_registers.h"
#include "gcn/isel/shader.h"
#include "ir/call_abi.h"

namespace riptide::gcn::isel {
namespace {

using enum isa::Op;
using ir::PreloadedValue;

/// The width of each field of the packed work-item IDs.
constexpr unsigned kWorkitemIdBitCount = 10;

bool isInputUsed(const SelectionContext& ctx, PreloadedValue input) {
  const Value value = ctx.ir.preloadedValues[unsigned(input)];
  return value && ctx.useCounts[value] != 0;
}

void setInputRange(SelectionContext& ctx, PreloadedValue input, OperandRange range) {
  ctx.setRange(ctx.ir.preloadedValues[unsigned(input)], range);
}

/// Emits the Entry instruction, which defines all live-in registers, and sets the return address of `frame`.
/// Returns the VGPRs of the work-item IDs, or an empty range if none is used.
OperandRange emitLiveIns(SelectionContext& ctx, FrameRegisters& frame) {
  const bool isKernel = ctx.ir.attributes.isKernel;
  const bool idsInTtmps = ctx.target.hasFeature(Feature::ArchitectedSgprs);
  llvm::SmallVector<OperandRange, 16> results;
  llvm::SmallVector<PhysicalRegister, 16> regs;
  const auto addLiveIn = [&](PhysicalRegister reg, unsigned dwords) {
    regs.push_back(reg);
    return results.emplace_back(ctx.createVirtualRegister(getRegisterBank(reg), dwords));
  };

  // A kernel's input SGPRs are identified by input index until the frame/ passes assign their registers.
  for (unsigned index = 0; index < unsigned(PreloadedValue::Count); ++index) {
    const auto input = PreloadedValue(index);
    if (!isInputUsed(ctx, input)) continue;
    ctx.mir.preloadedValueMask |= 1U << index;
    const bool isInSgprs =
        ir::is64BitValue(input) || input == PreloadedValue::DynamicLds || (ir::isWorkgroupId(input) && !idsInTtmps);
    if (!isInSgprs) continue;
    const auto* hidden = std::ranges::find(abi::kHiddenInputs, input, &abi::HiddenInput::input);
    setInputRange(ctx, input,
                  addLiveIn(isKernel ? PhysicalRegister::makeSgpr(index) : hidden->reg,
                            ctx.getValueDwordCount(ctx.ir.preloadedValues[index])));
  }
  OperandRange ids;
  if (isInputUsed(ctx, PreloadedValue::WorkitemIdX) || isInputUsed(ctx, PreloadedValue::WorkitemIdY) ||
      isInputUsed(ctx, PreloadedValue::WorkitemIdZ) || isInputUsed(ctx, PreloadedValue::WorkitemIds)) {
    for (unsigned axis = 1; axis < 3; ++axis)
      if (isInputUsed(ctx, ir::getWorkitemIdValue(axis)) ||
          (isInputUsed(ctx, PreloadedValue::WorkitemIds) && ctx.ir.attributes.maxWorkitemId[axis] != 0))
        ctx.mir.workitemIdDimensions = uint8_t(axis + 1);
    ctx.mir.workitemIdDimensions = std::max(ctx.mir.workitemIdDimensions, ctx.ir.attributes.workitemIdCount);
    const unsigned vgprCount =
        isKernel && !ctx.target.hasFeature(Feature::PackedWorkitemIds) ? ctx.mir.workitemIdDimensions : 1;
    for (unsigned axis = 0; axis < vgprCount; ++axis)
      ids =
          ctx.concatRanges(ids, addLiveIn(isKernel ? PhysicalRegister::makeVgpr(axis) : abi::kWorkitemIdsVgpr, 1));
  }
  if (!ctx.ir.attributes.isEntryPoint()) frame.returnAddress = addLiveIn(abi::kReturnAddress, 2);
  for (Value value : ctx.ir.blocks[0].insts)
    if (ctx.ir.hasOpcode(value, Op::Argument))
      ctx.setRange(value, addLiveIn(PhysicalRegister::makeFromNumber(unsigned(ctx.ir[value].imm)), 1));
  emitWithFixedRegisters(ctx, {.pseudo = Pseudo::Entry, .flags = kBoundaryFlags}, results, regs, {}, {});
  return ids;
}

/// Defines the used work-item IDs, separate or packed, from the VGPRs `ids` in which they arrive.
void selectWorkitemIds(SelectionContext& ctx, OperandRange ids) {
  const auto getUsedId = [&](PreloadedValue id) {
    const Value input = ctx.ir.preloadedValues[unsigned(id)];
    return input && ctx.useCounts[input] != 0 ? input : Value{};
  };
  const bool isPacked = !ctx.ir.attributes.isKernel || ctx.target.hasFeature(Feature::PackedWorkitemIds);
  const bool hasOnlyX = ctx.ir.attributes.isKernel && ctx.mir.workitemIdDimensions == 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const Value id = getUsedId(ir::getWorkitemIdValue(axis));
    if (!id) continue;
    ctx.setRange(id, !isPacked || hasOnlyX
                         ? ids[axis]
                         : ctx.emitValu(v_bfe_u32, {ids, ctx.makeConstant(kWorkitemIdBitCount * axis),
                                                    ctx.makeConstant(kWorkitemIdBitCount)}));
  }
  if (!getUsedId(PreloadedValue::WorkitemIds)) return;
  OperandRange packedIds = ids[0];
  for (unsigned axis = 1; axis < ids.dwordCount; ++axis)
    packedIds = ctx.emitValu(
        v_or_b32,
        {packedIds, ctx.emitValu(v_lshlrev_b32, {ctx.makeConstant(kWorkitemIdBitCount * axis), ids[axis]})});
  ctx.setRange(getUsedId(PreloadedValue::WorkitemIds), packedIds);
}

/// Defines the used work-group IDs on targets that pass them in trap temporaries.
void selectTtmpWorkgroupIds(SelectionContext& ctx) {
  const OperandRange yAndZ = ctx.makePhysicalRegister(reg::kTtmp0 + 7);
  const bool hasOnlyY = ctx.ir.attributes.isKernel && ctx.target.os == Os::Hsa && !ctx.mir.hasCalls &&
                        !isInputUsed(ctx, PreloadedValue::WorkgroupIdZ);
  if (isInputUsed(ctx, PreloadedValue::WorkgroupIdX))
    setInputRange(ctx, PreloadedValue::WorkgroupIdX, ctx.makePhysicalRegister(reg::kTtmp0 + 9));
  if (isInputUsed(ctx, PreloadedValue::WorkgroupIdY))
    setInputRange(ctx, PreloadedValue::WorkgroupIdY,
                  hasOnlyY ? yAndZ : ctx.emitSalu(s_and_b32, {yAndZ, ctx.makeConstant(0xffff)}));
  if (isInputUsed(ctx, PreloadedValue::WorkgroupIdZ))
    setInputRange(ctx, PreloadedValue::WorkgroupIdZ, ctx.emitSalu(s_lshr_b32, {yAndZ, ctx.makeConstant(16)}));
}

/// Defines the per-lane addresses of the incoming and outgoing stack arguments, if they are used.
void selectStackArgumentAddresses(SelectionContext& ctx) {
  const bool usesIncoming = isInputUsed(ctx, PreloadedValue::IncomingArguments);
  const bool usesOutgoing = isInputUsed(ctx, PreloadedValue::OutgoingArguments);
  if (!usesIncoming && !usesOutgoing) return;
  const bool isCalled = !ctx.ir.attributes.isEntryPoint();
  OperandRange start = isCalled ? ctx.makePhysicalRegister(abi::kStackPointer) : ctx.makeConstant(0);
  if (isCalled && !ctx.target.hasFeature(Feature::FlatScratch))
    start = ctx.emitSalu(s_lshr_b32, {start, ctx.makeConstant(std::countr_zero(ctx.target.waveSize))});
  if (usesIncoming) setInputRange(ctx, PreloadedValue::IncomingArguments, start);
  if (!usesOutgoing) return;
  const OperandRange end = ctx.createVirtualRegister(Bank::Sgpr);
  ctx.emitInst({s_add_i32}, {end}, {start, ctx.makeOperandRange({0, OperandKind::FrameSize})});
  setInputRange(ctx, PreloadedValue::OutgoingArguments, end);
}

}  // namespace

FrameRegisters selectEntry(SelectionContext& ctx, M0Tracker& m0) {
  FrameRegisters frame;
  const OperandRange ids = emitLiveIns(ctx, frame);
  if (ctx.ir.attributes.shader) emitShaderPrologue(ctx, m0);
  if (ids) selectWorkitemIds(ctx, ids);
  if (ctx.target.hasFeature(Feature::ArchitectedSgprs)) selectTtmpWorkgroupIds(ctx);
  selectStackArgumentAddresses(ctx);
  if (ctx.ir.attributes.hasDynamicStack) {
    frame.dynamicStackBytes = ctx.createMultiDefRegister(Bank::Sgpr, 1);
    ctx.emitCopy(frame.dynamicStackBytes, ctx.makeConstant(0));
  }
  // Before gfx9, M0 holds the limit of LDS addresses.
  const auto mayBeLocal = [](const ir::MemoryOperand& access) {
    return access.byteCount != 0 && ir::mayAddressSpacesAlias(access.space, ir::AddressSpace::Local);
  };
  if (!ctx.target.isAtLeast(Generation::Gfx9) && std::ranges::any_of(ctx.ir.memoryOperands, mayBeLocal))
    m0.setDefault(ctx.makeConstant(~0U));
  m0.restoreDefault();
  return frame;
}

}  // namespace riptide::gcn::isel
