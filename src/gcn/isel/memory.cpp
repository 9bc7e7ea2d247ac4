// Selects vector loads, stores and atomics on untyped memory.
#include "gcn/isel/memory.h"

#include "gcn/isel/memory_model.h"
#include "gcn/isel/memory_table.h"
#include "ir/memory_legality.h"

namespace riptide::gcn::isel {
namespace {

using enum isa::Op;
using ir::AddressSpace;
using ir::MemoryOperand;
using isa::Format;
namespace slot = ir::slot;

void emitAccess(SelectionContext& ctx, Value value, isa::Op op, const Address& address, OperandRange result,
                OperandRange data, OperandRange moreData = {}, OperandRange old = {}) {
  Inst inst{.op = op,
            .flags = uint8_t(Inst::kHasMemoryOperand | (ctx.ir.hasSideEffects(value) ? Inst::kHasSideEffects : 0)),
            .aux = uint32_t(ctx.ir[value].imm)};
  if (!ctx.ir.getMemoryOperand(value).isSimple()) inst.flags |= Inst::kFence;
  inst.fields.offset = address.offset;
  inst.fields.flags = address.flags;
  if (address.format != Format::Ds) applyCachePolicy(ctx, value, inst.fields);
  // Memory instructions can read their data from AGPRs only on targets with a unified register file.
  const bool fromAgprs = data && !moreData && ctx.target.hasFeature(Feature::UnifiedVgprs) && !result &&
                         ctx.hasOnlyKind(data, OperandKind::Agpr);
  if (data) data = ctx.ensureBank(fromAgprs ? Bank::Agpr : Bank::Vgpr, data).withFlags(data.flags);
  OperandRange sources[] = {address.vector, data, moreData ? ctx.ensureVgprs(moreData) : address.scalar,
                            address.scalarOffset, old};
  ctx.copyOverlappingSources(sources);
  ctx.emitInst(inst, {&result, 1}, sources);
}

/// Emits a two-address LDS access for the halves of `data` at byte offsets `first` and `second`. The encoded
/// offsets are in units of 1 or 64 elements.
void emitLdsPairAccess(SelectionContext& ctx, AddressSelector& addresses, Value value, OperandRange data,
                       int32_t first, int32_t second) {
  constexpr int32_t kOffsetLimit = 256, kStrideElementCount = 64;
  const unsigned half = data.dwordCount / 2;
  const int32_t size = int32_t(4 * half);
  const auto canEncodeOffsets = [&](int32_t start, int32_t stride) {
    return first >= start && (first - start) % stride == 0 && (second - start) % stride == 0 &&
           (second - start) / stride < kOffsetLimit;
  };
  // Prefer a base that other pairs can share.
  int32_t start = first;
  for (const int32_t candidate : {first & -(kOffsetLimit * size), first % (kStrideElementCount * size), 0})
    if (canEncodeOffsets(candidate, size) || canEncodeOffsets(candidate, kStrideElementCount * size))
      start = candidate;
  const bool isStrided = !canEncodeOffsets(start, size);
  const int32_t stride = isStrided ? kStrideElementCount * size : size;
  const Address address{Format::Ds,
                        ctx.ensureVgprs(addresses.addBaseOffset(ctx.getOperandRange(value, slot::kBase), start)),
                        {},
                        {},
                        (first - start) / stride | (second - start) / stride << 8};
  const bool isStore = ctx.ir.hasOpcode(value, Op::Store);
  const isa::Op op = getLdsPairOpcode(isStore, size, isStrided);
  if (isStore)
    emitAccess(ctx, value, op, address, {}, data.slice(0, half), data.slice(half, half));
  else
    emitAccess(ctx, value, op, address, data, {});
}

}  // namespace

OperandRange selectLoadOrStore(SelectionContext& ctx, AddressSelector& addresses, Value value) {
  const MemoryOperand& access = ctx.ir.getMemoryOperand(value);
  const bool isStore = ctx.ir.hasOpcode(value, Op::Store);
  const OperandRange data = isStore ? ctx.getOperandRange(value, access.getDataOperandIndex())
                                    : ctx.createVirtualRegister(Bank::Vgpr, ctx.getValueDwordCount(value));
  if (access.isPair) {
    emitLdsPairAccess(ctx, addresses, value, data, access.offset, access.secondOffset);
    return data;
  }

  // Buffer-addressed scratch is swizzled per dword; before gfx9 flat instructions do not account for that.
  const bool isInterleaved = access.space == AddressSpace::Private
                                 ? !ctx.target.hasFeature(Feature::FlatScratch)
                                 : access.space == AddressSpace::Flat && !ctx.target.isAtLeast(Generation::Gfx9);
  emitLeadingFence(ctx, value);
  for (unsigned byteOffset = 0, bytes = 0; byteOffset < access.byteCount; byteOffset += bytes) {
    const int32_t offset = access.offset + int32_t(byteOffset);
    const unsigned align = ir::getAlignmentAtOffset(access.align, byteOffset);
    bytes = std::min(access.byteCount - byteOffset,
                     isInterleaved && access.ordering == ir::AtomicOrdering::NotAtomic ? 4U : 16U);
    if (access.space == AddressSpace::Local ||
        (access.space == AddressSpace::Flat && ctx.target.hasFeature(Feature::LdsMisalignedBug))) {
      const unsigned maxAccessBytes = std::clamp(align, 4U, ctx.target.isAtLeast(Generation::Gfx7) ? 16U : 8U);
      if (access.space == AddressSpace::Local && bytes >= 2 * maxAccessBytes && align >= 4 &&
          ctx.target.isAtLeast(Generation::Gfx7)) {
        bytes = 2 * maxAccessBytes;
        emitLdsPairAccess(ctx, addresses, value, data.slice(byteOffset / 4, bytes / 4), offset,
                          offset + int32_t(maxAccessBytes));
        continue;
      }
      bytes = std::min(bytes, maxAccessBytes);
    }
    if (bytes == 12 && !ctx.target.isAtLeast(Generation::Gfx7)) bytes = 8;
    const Address address = addresses.selectAddress(value, offset);
    OperandRange piece = data.slice(byteOffset / 4, divideCeil(bytes, 4));
    if (!isStore && ctx.ir[value].operandCount > access.getDataOperandIndex()) {
      const OperandRange low = ctx.ensureVgprs(ctx.getOperandRange(value, access.getDataOperandIndex()));
      emitAccess(ctx, value, getD16HighLoadOpcode(address.format), address, piece, {}, {},
                 low.withFlags(Operand::kTied));
      continue;
    }
    if (!isStore) {
      emitAccess(ctx, value, getLoadOpcode(address.format, bytes, access.signExtends), address, piece, {});
      continue;
    }
    const Value stored = ctx.ir.getOperand(value, access.getDataOperandIndex());
    const bool isHighHalf = bytes < 4 && ctx.target.isAtLeast(Generation::Gfx9) &&
                            ctx.ir.hasOpcode(stored, Op::LShr) && ctx.ir.isConst(ctx.ir.getOperand(stored, 1), 16);
    emitAccess(ctx, value, getStoreOpcode(address.format, bytes, isHighHalf), address, {},
               isHighHalf ? ctx.getOperandRange(stored, 0) : piece);
  }
  emitTrailingFence(ctx, value);
  return data;
}

OperandRange selectAtomic(SelectionContext& ctx, AddressSelector& addresses, Value value) {
  const MemoryOperand& access = ctx.ir.getMemoryOperand(value);
  Address address = addresses.selectAddress(value, access.offset);
  const isa::Op op = getAtomicOpcode(address.format, access, ctx.useCounts[value] != 0, ctx.target);
  const bool mustReturn = access.atomicOp == ir::AtomicOp::SubOrZero && !ctx.target.isAtLeast(Generation::Gfx12);
  const bool returns =
      address.format == Format::Ds ? isa::getOpInfo(op).dstCount != 0 : ctx.useCounts[value] != 0 || mustReturn;
  OperandRange data = ctx.getOperandRange(value, access.getDataOperandIndex());
  OperandRange expected = access.atomicOp == ir::AtomicOp::CompareExchange
                              ? ctx.getOperandRange(value, access.getDataOperandIndex() + 1)
                              : OperandRange{};
  if (address.format != Format::Ds) {
    data = ctx.concatRanges(data, expected);
    expected = {};
  } else if (expected && !isa::isAvailable(ds_cmpstore_b32, ctx.target)) {
    std::swap(data, expected);
  }
  // A buffer atomic returns its result in its data registers.
  const bool isTied = returns && address.format == Format::Mubuf;
  const OperandRange result =
      returns ? ctx.createVirtualRegister(Bank::Vgpr, isTied ? data.dwordCount : ctx.getValueDwordCount(value))
              : OperandRange{};
  if (returns && address.format != Format::Ds) address.flags |= isa::flag::kGlc;
  emitLeadingFence(ctx, value);
  emitAccess(ctx, value, op, address, result, data.withFlags(isTied ? Operand::kTied : 0), expected);
  emitTrailingFence(ctx, value);
  return returns ? result.slice(0, ctx.getValueDwordCount(value)) : result;
}

}  // namespace riptide::gcn::isel
