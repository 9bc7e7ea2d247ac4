// Expands an AtomicRmw on GDS to a target instruction between fences. M0 holds the GDS size in bytes that the
// function may access.
#include "lower/memory/expansions.h"

namespace riptide::lower {

using namespace ir;

/// Indexed by AtomicOp.
constexpr isa::Op kGdsAtomics[] = {
    isa::Op::ds_storexchg_rtn_b32, isa::Op::ds_cmpstore_rtn_b32, isa::Op::ds_add_rtn_u32, isa::Op::ds_sub_rtn_u32,
    isa::Op::ds_and_rtn_b32,       isa::Op::ds_or_rtn_b32,       isa::Op::ds_xor_rtn_b32, isa::Op::ds_min_rtn_i32,
    isa::Op::ds_max_rtn_i32,       isa::Op::ds_min_rtn_u32,      isa::Op::ds_max_rtn_u32, isa::Op::ds_inc_rtn_u32,
    isa::Op::ds_dec_rtn_u32};

static void emitFence(Builder& builder, MemoryOperand access, AtomicOrdering ordering) {
  access.space = AddressSpace::Local;
  access.ordering = ordering;
  access.byteCount = 0;
  builder.createMemoryInst(Op::Fence, Type::Void, {}, access);
}

/// Emits a waterfall loop that executes `body` in one lane at a time, and returns the result of `body`.
static Value emitForEachLane(Builder& builder, llvm::function_ref<Value()> body) {
  Values result{builder.createUndef(Type::B32)};
  Value lane = builder.getInt32(0);
  for (const isa::Op countOp : {isa::Op::v_mbcnt_lo_u32_b32, isa::Op::v_mbcnt_hi_u32_b32})
    lane = builder.createInst(Op::TargetInst, Type::B32, {builder.getInt32(~0U), lane},
                              TargetInstInfo{countOp}.toImmediate(), flag::kAlwaysDivergent);
  builder.createLoop({}, [&](Values&) {
    const Value isFirst = builder.createICmp(kEq, lane, builder.createInst(Op::ReadFirstLane, Type::B32, {lane}));
    result = builder.createIfThen(isFirst, result, [&](Values& state) { state[0] = body(); });
    return builder.createNot(isFirst);
  });
  return result[0];
}

Value expandGdsAtomic(Builder& builder, Value atomic) {
  const Function& function = builder.getFunction();
  const Target& target = builder.getTarget();
  const MemoryOperand access = function.getMemoryOperand(atomic);
  if (!target.hasFeature(Feature::Gds)) throw Unsupported("an atomic operation on GDS, which this processor lacks");
  if (access.byteCount != 4 || unsigned(access.atomicOp) >= std::size(kGdsAtomics))
    throw Unsupported("an atomic operation on GDS other than a native 32-bit integer operation");
  Values operands{function.getOperand(atomic, slot::kBase)};
  llvm::append_range(operands, function.getOperands(atomic).subspan(access.getDataOperandIndex()));
  isa::Op op = kGdsAtomics[unsigned(access.atomicOp)];
  if (access.atomicOp == AtomicOp::CompareExchange && !isa::isAvailable(op, target)) {
    op = isa::Op::ds_cmpst_rtn_b32;
    std::swap(operands[1], operands[2]);
  }
  operands.append({builder.getInt32(function.attributes.gdsBytes), builder.getInt32(isa::flag::kGds)});
  const auto emitAtomic = [&] {
    const TargetInstInfo info{op, isa::Form::Native, TargetInstInfo::kLastIsM0};
    return builder.appendInst(Op::SideEffectTargetInst, Type::B32, operands, info.toImmediate(),
                              flag::kAlwaysDivergent);
  };
  if (hasRelease(access.ordering)) emitFence(builder, access, AtomicOrdering::Release);
  // From gfx11, GDS executes only the first active lane (RDNA3 manual, 13.4.2).
  const Value old = target.isAtLeast(Generation::Gfx11) ? emitForEachLane(builder, emitAtomic) : emitAtomic();
  if (hasAcquire(access.ordering)) emitFence(builder, access, AtomicOrdering::Acquire);
  return old;
}

}  // namespace riptide::lower
