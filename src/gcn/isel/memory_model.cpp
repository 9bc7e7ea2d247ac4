// The cache policy bits and the fence sequences of each generation.
#include "gcn/isel/memory_model.h"

#include "gcn/code.h"

namespace riptide::gcn::isel {
namespace {

using enum isa::Op;
using ir::MemoryOperand;
using ir::SyncScope;

using namespace isa::flag;

constexpr uint8_t kFenceFlags = Inst::kHasSideEffects | Inst::kFence;

bool spansComputeUnits(const Target& target, SyncScope scope) {
  const bool groupIsSplit = target.isAtLeast(Generation::Gfx10) ? !target.hasFeature(Feature::CuMode)
                                                                : target.hasFeature(Feature::TgSplit);
  return includesScope(scope, SyncScope::Agent) || (scope == SyncScope::Workgroup && groupIsSplit);
}

/// Returns the instruction fields that encode `scope` on gfx942 and gfx12.
isa::Fields encodeScope(const Target& target, SyncScope scope) {
  const unsigned level = scope == SyncScope::System      ? 3
                         : scope == SyncScope::Agent     ? 2
                         : scope == SyncScope::Workgroup ? 1
                                                         : 0;
  if (target.isAtLeast(Generation::Gfx12)) return {.control = spansComputeUnits(target, scope) ? level << 4 : 0};
  return {.flags = (level & 1 ? kGlc : 0) | (level & 2 ? kSc1 : 0)};
}

void emitSoftWait(SelectionContext& ctx, unsigned kinds) {
  if (kinds != 0)
    ctx.emitInst({.pseudo = Pseudo::SoftWait, .flags = kFenceFlags, .fields = {int32_t(kinds)}}, {}, {});
}

void waitForScope(SelectionContext& ctx, const MemoryOperand& access) {
  if (!includesScope(access.scope, SyncScope::Workgroup)) return;
  // From gfx10, loads and stores can be reordered even within a compute unit.
  const bool waitsForGlobal = access.ordersGlobal && (spansComputeUnits(ctx.target, access.scope) ||
                                                      ctx.target.isAtLeast(Generation::Gfx10));
  emitSoftWait(ctx, (waitsForGlobal ? memory::kVectorLoads | memory::kVectorStores : 0) |
                        (access.ordersLocal ? memory::kLds : 0));
}

}  // namespace

void applyCachePolicy(const SelectionContext& ctx, Value value, isa::Fields& fields) {
  const MemoryOperand& access = ctx.ir.getMemoryOperand(value);
  const bool isGfx12 = ctx.target.isAtLeast(Generation::Gfx12);
  if (access.space == ir::AddressSpace::Buffer) {
    const unsigned cachePolicy = access.cachePolicy;
    if (isGfx12) fields.control = (cachePolicy & 7) | (cachePolicy >> 3 & 3) << 4;
    // On gfx90a this bit is scc, which floating-point atomics lack.
    const bool isFloatAtomic = ctx.ir.hasOpcode(value, Op::Atomic) && ir::isFloatAtomic(access.atomicOp);
    const bool hasSystemBit = ctx.target.hasFeature(Feature::Gfx940Insts) ||
                              (ctx.target.hasFeature(Feature::Gfx90aInsts) && !isFloatAtomic);
    const unsigned allowed = isGfx12 ? 0
                                     : (ctx.ir.hasOpcode(value, Op::Atomic) ? 0 : kGlc) | kSlc |
                                           (ctx.target.isAtLeast(Generation::Gfx10) ? kDlc : 0) |
                                           (hasSystemBit ? kSc1 : 0);
    fields.flags |= ((cachePolicy & 7) | (cachePolicy & 16 ? kSc1 : 0)) & allowed;
  }
  const bool isLoad = ctx.ir.hasOpcode(value, Op::Load);
  const bool isAtomic = access.ordering != ir::AtomicOrdering::NotAtomic;
  const Generation generation = ctx.target.generation;
  if (access.isSimple() || access.space == ir::AddressSpace::Private) {
    if (!access.isNonTemporal) return;
    if (isGfx12)
      fields.control |= 1;
    else
      fields.flags |=
          kSlc |
          (ctx.target.hasFeature(Feature::Gfx940Insts) || (isLoad && generation >= Generation::Gfx10) ? 0 : kGlc) |
          (generation == Generation::Gfx11 ? kDlc : 0);
    return;
  }
  const SyncScope scope = isAtomic ? access.scope : SyncScope::System;
  if (isGfx12) {
    fields.control |= encodeScope(ctx.target, scope).control;
  } else if (ctx.target.hasFeature(Feature::Gfx940Insts)) {
    // On an atomic operation, sc0 selects the returning form.
    fields.flags |= ctx.ir.hasOpcode(value, Op::Atomic) ? (scope == SyncScope::System ? kSc1 : 0)
                                                        : encodeScope(ctx.target, scope).flags;
  } else {
    if (isLoad && spansComputeUnits(ctx.target, scope)) fields.flags |= kGlc;
    if (generation == Generation::Gfx10 ? isLoad && includesScope(scope, SyncScope::Agent)
                                        : generation == Generation::Gfx11 && !isAtomic)
      fields.flags |= kDlc;
  }
}

void emitLeadingFence(SelectionContext& ctx, Value value) {
  const MemoryOperand& access = ctx.ir.getMemoryOperand(value);
  if (access.space == ir::AddressSpace::Private) return;
  if (access.isVolatile && ctx.ir.hasOpcode(value, Op::Store) && access.space != ir::AddressSpace::Local &&
      ctx.target.isAtLeast(Generation::Gfx12))
    // required before a system-scope store
    emitSoftWait(ctx, memory::kVectorLoads | memory::kVectorStores | memory::kScalar);
  if (ctx.ir.hasOpcode(value, Op::Fence))
    ctx.emitInst({.pseudo = Pseudo::SchedBarrier, .flags = kFenceFlags}, {}, {});
  if (!ir::hasRelease(access.ordering)) return;
  if (access.ordersGlobal && includesScope(access.scope, SyncScope::Agent) && !ctx.ir.hasOpcode(value, Op::Load)) {
    if (ctx.target.hasFeature(Feature::Gfx940Insts))
      ctx.emitInst({.op = buffer_wbl2, .flags = kFenceFlags, .fields = encodeScope(ctx.target, access.scope)}, {},
                   {});
    else if (access.scope == SyncScope::System && ctx.target.hasFeature(Feature::Gfx90aInsts))
      ctx.emitInst({.op = buffer_wbl2, .flags = kFenceFlags}, {}, {});
    else if (access.scope == SyncScope::System && ctx.target.isAtLeast(Generation::Gfx12))
      ctx.emitInst({.op = global_wb, .flags = kFenceFlags, .fields = encodeScope(ctx.target, access.scope)}, {},
                   {});
  }
  waitForScope(ctx, access);
}

void emitTrailingFence(SelectionContext& ctx, Value value) {
  const MemoryOperand& access = ctx.ir.getMemoryOperand(value);
  if (access.space == ir::AddressSpace::Private) return;
  if (access.isVolatile && access.space != ir::AddressSpace::Local)
    emitSoftWait(ctx, ctx.ir.hasOpcode(value, Op::Load) ? memory::kVectorLoads : memory::kVectorStores);
  if (!ir::hasAcquire(access.ordering) || ctx.ir.hasOpcode(value, Op::Store)) return;
  waitForScope(ctx, access);
  if (!access.ordersGlobal || !spansComputeUnits(ctx.target, access.scope)) return;
  const auto emitInvalidate = [&](isa::Op op, isa::Fields fields = {}) {
    ctx.emitInst({.op = op, .flags = kFenceFlags, .fields = fields}, {}, {});
  };
  if (ctx.target.isAtLeast(Generation::Gfx12) || ctx.target.hasFeature(Feature::Gfx940Insts)) {
    emitInvalidate(ctx.target.isAtLeast(Generation::Gfx12) ? global_inv : buffer_inv,
                   encodeScope(ctx.target, access.scope));
  } else if (ctx.target.isAtLeast(Generation::Gfx10)) {
    if (includesScope(access.scope, SyncScope::Agent)) emitInvalidate(buffer_gl1_inv);
    emitInvalidate(buffer_gl0_inv);
  } else {
    if (access.scope == SyncScope::System && ctx.target.hasFeature(Feature::Gfx90aInsts))
      emitInvalidate(buffer_invl2);
    // Only HSA marks coherent cache lines as volatile.
    const bool hasVolatileLines =
        ctx.target.isAtLeast(Generation::Gfx7) && ctx.target.os != Os::Mesa && ctx.target.os != Os::Pal;
    emitInvalidate(hasVolatileLines ? buffer_wbinvl1_vol : buffer_wbinvl1);
  }
}

void selectFence(SelectionContext& ctx, Value value) {
  emitLeadingFence(ctx, value);
  emitTrailingFence(ctx, value);
}

void selectBarrier(SelectionContext& ctx) {
  if (ctx.ir.attributes.maxWorkgroupSize <= ctx.target.waveSize) {
    ctx.emitInst({.pseudo = Pseudo::SchedBarrier, .flags = kFenceFlags}, {}, {});
  } else if (isa::isAvailable(s_barrier, ctx.target)) {
    ctx.emitInst({.op = s_barrier, .flags = kFenceFlags}, {}, {});
  } else {
    constexpr int32_t kWorkgroupBarrier = -1;
    ctx.emitInst({.op = s_barrier_signal, .flags = kFenceFlags}, {}, {ctx.makeConstant(kWorkgroupBarrier)});
    ctx.emitInst({.op = s_barrier_wait, .flags = kFenceFlags, .fields = {uint16_t(kWorkgroupBarrier)}}, {}, {});
  }
}

}  // namespace riptide::gcn::isel
