// Encodes and decodes wait-counter instructions.
#include "gcn/post_ra/wait_counters.h"

#include "gcn/code.h"
#include "isa/waitcnt.h"

namespace riptide::gcn {
namespace post_ra {
namespace {

using enum Counter;

struct SplitCounter {
  Counter counter;
  Op op;
  uint8_t bitCount;
};

/// The gfx12 wait instructions, indexed by Counter.
constexpr SplitCounter kSplitCounters[kCounterCount] = {
    {Load, Op::s_wait_loadcnt, 6},   {Ds, Op::s_wait_dscnt, 6},         {Export, Op::s_wait_expcnt, 3},
    {Store, Op::s_wait_storecnt, 6}, {Sample, Op::s_wait_samplecnt, 6}, {Bvh, Op::s_wait_bvhcnt, 3},
    {Scalar, Op::s_wait_kmcnt, 5},
};

}  // namespace

Counter getHardwareCounter(const Target& target, Counter counter) {
  if (target.isAtLeast(Generation::Gfx12)) return counter;
  if (counter == Store) return target.isAtLeast(Generation::Gfx10) ? Store : Load;
  return counter == Scalar ? Ds : counter == Sample || counter == Bvh ? Load : counter;
}

unsigned getMaxWaitCount(const Target& target, Counter counter) {
  const isa::WaitCounts limits = isa::getWaitCountLimits(target.generation);
  if (counter == Load) return limits.vm - 1U;
  if (counter == Ds) return limits.lgkm - 1U;
  return (1U << kSplitCounters[unsigned(counter)].bitCount) - 2;
}

Wait Wait::createForKinds(const Target& target, unsigned kinds) {
  Wait wait;
  if (kinds & memory::kVectorLoads)
    for (const Counter counter : {Load, Sample, Bvh}) wait.tightenLimit(getHardwareCounter(target, counter), 0);
  if (kinds & memory::kVectorStores) wait.tightenLimit(getHardwareCounter(target, Store), 0);
  if (kinds & memory::kLds) wait.tightenLimit(Ds, 0);
  if (kinds & memory::kScalar) wait.tightenLimit(getHardwareCounter(target, Scalar), 0);
  return wait;
}

Wait Wait::createForCallBoundary(const Target& target) {
  Wait wait = createForKinds(target, memory::kVectorLoads | memory::kLds | memory::kScalar);
  wait.tightenLimit(Export, 0);
  return wait;
}

std::optional<Wait> Wait::decodeInst(const Inst& inst, const Target& target) {
  Wait wait;
  const unsigned bits = uint16_t(inst.fields.offset);
  const auto applyLimit = [&](Counter counter, unsigned count) {
    // With an SGPR operand the count is unknown at compile time.
    if (count <= getMaxWaitCount(target, counter) && !isScalarRegister(inst.src[0]))
      wait.tightenLimit(counter, count);
    return wait;
  };
  switch (inst.op) {
    case Op::s_waitcnt: {
      if (target.isAtLeast(Generation::Gfx12)) return wait;
      const isa::WaitCounts counts = isa::unpackWaitCounts(uint16_t(bits), target.generation);
      applyLimit(Load, counts.vm);
      applyLimit(Export, counts.exp);
      return applyLimit(Ds, counts.lgkm);
    }
    case Op::s_waitcnt_vmcnt:
    case Op::s_wait_loadcnt: return applyLimit(Load, bits);
    case Op::s_waitcnt_vscnt:
    case Op::s_wait_storecnt: return applyLimit(Store, bits);
    case Op::s_waitcnt_expcnt:
    case Op::s_wait_expcnt: return applyLimit(Export, bits);
    case Op::s_waitcnt_lgkmcnt:
    case Op::s_wait_dscnt: return applyLimit(Ds, bits);
    case Op::s_wait_samplecnt: return applyLimit(Sample, bits);
    case Op::s_wait_bvhcnt: return applyLimit(Bvh, bits);
    case Op::s_wait_kmcnt: return applyLimit(Scalar, bits);
    case Op::s_wait_loadcnt_dscnt:
    case Op::s_wait_storecnt_dscnt:
      applyLimit(inst.op == Op::s_wait_loadcnt_dscnt ? Load : Store, bits >> 8 & 63);
      return applyLimit(Ds, bits & 63);
    default: return std::nullopt;
  }
}

llvm::SmallVector<Inst, 6> Wait::encodeInsts(const Target& target) const {
  llvm::SmallVector<Inst, 6> insts;
  Wait remaining = *this;
  if (!target.isAtLeast(Generation::Gfx12)) {
    const isa::WaitCounts counts{remaining[Load], remaining[Export], remaining[Ds]};
    if (counts != isa::WaitCounts{})
      insts.push_back(makeImmediateInst(Op::s_waitcnt, isa::packWaitCounts(counts, target.generation)));
    if (hasLimit(Store))
      insts.push_back({.op = Op::s_waitcnt_vscnt, .src = {kNull}, .fields = {.offset = remaining[Store]}});
    return insts;
  }
  if (hasLimit(Ds) && (hasLimit(Load) || hasLimit(Store))) {
    const Counter pairedCounter = hasLimit(Load) ? Load : Store;
    const Op op = pairedCounter == Load ? Op::s_wait_loadcnt_dscnt : Op::s_wait_storecnt_dscnt;
    insts.push_back(makeImmediateInst(op, remaining[pairedCounter] << 8 | remaining[Ds]));
    remaining.clearLimit(pairedCounter);
    remaining.clearLimit(Ds);
  }
  for (const SplitCounter& entry : kSplitCounters)
    if (remaining.hasLimit(entry.counter)) insts.push_back(makeImmediateInst(entry.op, remaining[entry.counter]));
  return insts;
}

}  // namespace post_ra

void appendSoftWait(std::vector<isa::Inst>& insts, const Target& target, unsigned kinds) {
  for (isa::Inst& inst : post_ra::Wait::createForKinds(target, kinds).encodeInsts(target)) {
    inst.fields.flags |= hint::kSoftWait;
    insts.push_back(inst);
  }
}

}  // namespace riptide::gcn
