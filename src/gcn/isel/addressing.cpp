// Chooses the encoding and the addressing mode of a memory access for each address space.
#include "gcn/isel/addressing.h"

#include "gcn/isel/integer_arithmetic.h"
#include "gcn/isel/memory_table.h"
#include "ir/call_abi.h"
#include "isa/encoding/legality.h"

namespace riptide::gcn::isel {
namespace {

using enum isa::Op;
using ir::AddressSpace;
using isa::Format;
namespace slot = ir::slot;

/// The largest constant stack address that is folded into the offset. Half of the range is left for the offset
/// itself, so that the sum cannot overflow.
constexpr uint32_t kMaxFoldedStackAddressBytes = INT32_MAX / 2;

/// Returns dword 3 of a buffer descriptor for untyped memory: 32-bit elements, and address translation on HSA.
uint32_t getDefaultDescriptorWord(const Target& target) { return 0xf000 | (target.os == Os::Hsa ? 1 << 24 : 0); }

}  // namespace

Address AddressSelector::selectAddress(Value value, int32_t offset) {
  switch (ctx_.ir.getMemoryOperand(value).space) {
    case AddressSpace::Private: return selectStackAddress(value, offset);
    case AddressSpace::Buffer: return selectBufferAddress(value, offset);
    case AddressSpace::Local: {
      const OperandRange base = legalizeOffset(ctx_.getOperandRange(value, slot::kBase), offset, ds_load_b32);
      return {Format::Ds, ctx_.ensureVgprs(base), {}, {}, offset};
    }
    case AddressSpace::Flat: ctx_.mir.usesFlat = true; [[fallthrough]];
    default: return selectGlobalAddress(value, offset);
  }
}

Address AddressSelector::selectBufferAddress(Value value, int32_t offset) {
  Address address{Format::Mubuf, {}, descriptors_.ensureSgprsAtDefinition(ctx_.ir.getOperand(value, slot::kBase))};
  const OperandRange scalarOffset = ctx_.ensureScalar(ctx_.getOperandRange(value, slot::kScalarOffset));
  // From gfx12 the scalar offset cannot be a constant.
  const bool needsRegister = ctx_.target.isAtLeast(Generation::Gfx12) && ctx_.isConstant(scalarOffset);
  address.scalarOffset = !needsRegister                             ? scalarOffset
                         : ctx_.getConstantValue(scalarOffset) == 0 ? ctx_.makePhysicalRegister(reg::kNull)
                                                                    : ctx_.ensureSgprs(scalarOffset);
  OperandRange laneOffset = legalizeOffset(ctx_.getOperandRange(value, slot::kOffset), offset, buffer_load_b32);
  address.offset = offset;
  if (ctx_.isConstant(laneOffset) && ctx_.getConstantValue(laneOffset) == 0) laneOffset = {};
  address.flags =
      (laneOffset ? isa::flag::kOffen : 0) | (ctx_.ir.getMemoryOperand(value).isIndexed ? isa::flag::kIdxen : 0);
  if (ctx_.ir.getMemoryOperand(value).isIndexed)
    laneOffset = ctx_.concatRanges(ctx_.getOperandRange(value, slot::kIndex), laneOffset);
  if (laneOffset) address.vector = ctx_.ensureVgprs(laneOffset);
  return address;
}

OperandRange AddressSelector::legalizeOffset(OperandRange base, int32_t& offset, isa::Op prototype) {
  const isa::OffsetRange range = isa::getOffsetRange(prototype, ctx_.target);
  const bool hasOffsetBug =
      isa::getOpInfo(prototype).format == Format::Flat && ctx_.target.hasFeature(Feature::FlatSegmentOffsetBug);
  if (!hasOffsetBug && range.contains(offset) &&
      (offset >= 0 || isa::getOpInfo(prototype).format == Format::Global))
    return base;
  const int32_t immediate = hasOffsetBug ? 0 : offset & int32_t(std::bit_floor(uint32_t(range.max) + 1) - 1);
  const int32_t excess = offset - immediate;
  offset = immediate;
  return addBaseOffset(base, excess);
}

OperandRange AddressSelector::addBaseOffset(OperandRange base, int64_t bytes) {
  if (bytes == 0) return base;
  if (ctx_.isConstant(base)) return ctx_.makeConstant(ctx_.getConstantValue(base) + bytes, base.dwordCount);
  // The key is the first and last register numbers; then `bytes` above three bit fields for their kinds and the
  // width.
  const OperandComponent first = ctx_.getComponent(base);
  const OperandComponent last = ctx_.getComponent(base, base.dwordCount - 1);
  auto& [cachedBlock, cachedSum] =
      offsetBases_[{first.value | uint64_t{last.value} << 32,
                    bytes << 12 | int(first.kind) << 6 | int(last.kind) << 2 | base.dwordCount}];
  if (cachedSum && cachedBlock == ctx_.getBlock()) return cachedSum;
  cachedBlock = ctx_.getBlock();
  const OperandRange step = ctx_.makeConstant(bytes, base.dwordCount);
  return cachedSum = base.dwordCount == 1 ? emitAdd32(ctx_, !ctx_.isScalar(base), base, step)
                                          : emitAdd64(ctx_, !ctx_.isScalar(base), base, step);
}

Address AddressSelector::selectGlobalAddress(Value value, int32_t offset) {
  OperandRange base = ctx_.getOperandRange(value, slot::kBase);
  const OperandRange laneOffset = ctx_.getOperandRange(value, slot::kOffset);
  const bool hasLaneOffset = !ctx_.ir.isConst(ctx_.ir.getOperand(value, slot::kOffset), 0);
  const bool isFlat =
      ctx_.ir.getMemoryOperand(value).space == AddressSpace::Flat ||
      (!ctx_.target.hasFeature(Feature::GlobalInsts) && ctx_.target.hasFeature(Feature::FlatForGlobal));
  const Format format = isFlat                                         ? Format::Flat
                        : ctx_.target.hasFeature(Feature::GlobalInsts) ? Format::Global
                                                                       : Format::Mubuf;
  const bool hasScalarBase = format != Format::Flat && ctx_.isScalar(base);
  const bool encodesLaneOffset =
      hasLaneOffset && hasScalarBase && (format == Format::Global || !ctx_.isScalar(laneOffset));
  if (hasLaneOffset && !encodesLaneOffset)
    base = emitAdd64(ctx_, !ctx_.isScalar(base) || !ctx_.isScalar(laneOffset), base,
                     ctx_.concatRanges(laneOffset, ctx_.makeConstant(0)));
  base = legalizeOffset(base, offset, getLoadOpcode(format, 4, false));
  if (format == Format::Mubuf) {
    const OperandRange highDwords = ctx_.makeConstant(uint64_t{getDefaultDescriptorWord(ctx_.target)} << 32 |
                                                          (ctx_.isScalar(base) && !encodesLaneOffset ? ~0U : 0),
                                                      2);
    if (encodesLaneOffset)
      return {format,
              ctx_.ensureVgprs(ctx_.concatRanges(laneOffset, ctx_.makeConstant(0))),
              descriptors_.getOrCreateDescriptor(base, highDwords),
              ctx_.makeConstant(0),
              offset,
              isa::flag::kAddr64};
    if (ctx_.isScalar(base))
      return {format, {}, descriptors_.getOrCreateDescriptor(base, highDwords), ctx_.makeConstant(0), offset};
    return {format,
            ctx_.ensureVgprs(base),
            descriptors_.getOrCreateDescriptor(ctx_.makeConstant(0, 2), highDwords),
            ctx_.makeConstant(0),
            offset,
            isa::flag::kAddr64};
  }
  if (!hasScalarBase) return {format, ctx_.ensureVgprs(base), {}, {}, offset};
  return {format, ctx_.ensureVgprs(laneOffset), ctx_.ensureSgprs(base), {}, offset};
}

Address AddressSelector::selectStackAddress(Value value, int32_t offset) {
  ctx_.mir.usesStack = true;
  OperandRange base = ctx_.getOperandRange(value, slot::kBase);
  if (ctx_.isConstant(base) && ctx_.getConstantValue(base) <= kMaxFoldedStackAddressBytes) {
    offset += int32_t(ctx_.getConstantValue(base));
    base = ctx_.makeConstant(0);
  }
  if (ctx_.target.hasFeature(Feature::FlatScratch)) {
    base = legalizeOffset(base, offset, scratch_load_b32);
    if (!ctx_.isScalar(base)) return {Format::Scratch, ctx_.ensureVgprs(base), {}, {}, offset};
    if (ctx_.isConstant(base) && ctx_.getConstantValue(base) == 0 &&
        ctx_.target.hasFeature(Feature::ArchitectedFlatScratch))
      return {Format::Scratch, {}, {}, {}, offset};
    return {Format::Scratch,
            {},
            ctx_.hasOnlyKind(base, OperandKind::Physical) ? base : ctx_.ensureSgprs(base),
            {},
            offset};
  }
  // The stack pointer is in bytes per wave; the other address terms are in bytes per lane.
  const OperandRange descriptor = ctx_.makePhysicalRegister(abi::kScratchDescriptor, 4);
  const bool isInFrame = ctx_.ir.getOperand(value, slot::kBase) ==
                         ctx_.ir.preloadedValues[unsigned(ir::PreloadedValue::IncomingArguments)];
  const OperandRange waveOffset = isInFrame ? ctx_.makePhysicalRegister(abi::kStackPointer) : ctx_.makeConstant(0);
  base = legalizeOffset(isInFrame ? ctx_.makeConstant(0) : base, offset, buffer_load_b32);
  if (ctx_.isConstant(base) && ctx_.getConstantValue(base) == 0)
    return {Format::Mubuf, {}, descriptor, waveOffset, offset};
  return {Format::Mubuf, ctx_.ensureVgprs(base), descriptor, waveOffset, offset, isa::flag::kOffen};
}

}  // namespace riptide::gcn::isel
