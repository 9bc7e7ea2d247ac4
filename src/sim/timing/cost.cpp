// Derives the issue time, unit occupancy, latency and dependences of an instruction for the timing model.
#include "sim/timing/cost.h"

#include <llvm/ADT/STLExtras.h>

namespace riptide::sim {
namespace {

using isa::Format;
using isa::Op;
namespace trait = isa::trait;

struct FamilyParameters {
  unsigned issueCycles;
  unsigned lanesPerCycle;
  unsigned vectorLatency;  // cycles in addition to the unit's busy time
  unsigned simdsPerMemoryPath;
};
constexpr FamilyParameters kGcn{.issueCycles = 4, .lanesPerCycle = 16, .vectorLatency = 0, .simdsPerMemoryPath = 4};
constexpr FamilyParameters kRdna{
    .issueCycles = 1, .lanesPerCycle = 32, .vectorLatency = 4, .simdsPerMemoryPath = 2};

constexpr unsigned kTakenBranchCycles = 16;
constexpr unsigned kScalarMemoryLatencyCycles = 48, kLdsLatencyCycles = 64, kVectorMemoryLatencyCycles = 400;
constexpr unsigned kLdsDwordsPerCycle = 32, kMemoryDwordsPerCycle = 16;

/// Returns the execution time of `op` relative to a full-rate instruction.
unsigned getRateDivisor(Op op, const Target& target) {
  constexpr Op kQuarterRateMultiplies[] = {Op::v_mul_lo_u32, Op::v_mul_hi_u32, Op::v_mul_hi_i32, Op::v_mad_u64_u32,
                                           Op::v_mad_i64_i32};
  const isa::OpInfo& opInfo = isa::getOpInfo(op);
  const unsigned f64Divisor = !opInfo.hasTrait(trait::kDouble) || target.hasFeature(Feature::Gfx90aInsts) ? 1
                              : target.isAtLeast(Generation::Gfx10)                                       ? 16
                                                                                                          : 4;
  return f64Divisor * (opInfo.hasTrait(trait::kTrans) || llvm::is_contained(kQuarterRateMultiplies, op) ? 4 : 1);
}

unsigned getMatrixCycles(Op op, const Target& target) {
  if (isa::getOpInfo(op).hasTrait(trait::kMfma)) return 4 * isa::getMfmaPassCount(op, target);
  return target.isAtLeast(Generation::Gfx12) ? 16 : 32;
}

/// Returns the number of dwords that `inst` transfers per lane.
unsigned getTransferDwordCount(const isa::Inst& inst) {
  const bool hasSecondData = isa::getOpInfo(inst.op).format == Format::Ds;
  return std::max(
      {1, int{inst.dst[0].dwordCount}, inst.src[1].dwordCount + (hasSecondData ? inst.src[2].dwordCount : 0)});
}

bool isWaitOrNop(Op op) {
  const std::string_view name = isa::getOpName(op);
  return name.starts_with("s_wait") ||
         containsWord("s_nop v_nop s_delay_alu s_clause s_set_inst_prefetch_distance", name);
}

uint8_t getStoreWaitCount(const isa::Inst& inst) {
  constexpr unsigned kMask = 63;
  switch (inst.op) {
    case Op::s_waitcnt_vscnt:
    case Op::s_wait_storecnt: return inst.fields.offset & kMask;
    case Op::s_wait_storecnt_dscnt: return inst.fields.offset >> 8 & kMask;
    default: return kNoWait;
  }
}

void setCycleCounts(InstCost& cost, const isa::Inst& inst, const Target& target) {
  const FamilyParameters& family = target.isAtLeast(Generation::Gfx10) ? kRdna : kGcn;
  const isa::OpInfo& opInfo = isa::getOpInfo(inst.op);
  const auto assignUnit = [&](ExecutionUnit unit, unsigned busyCycles, unsigned latency) {
    cost.unit = unit;
    cost.busyCycles = busyCycles;
    cost.latencyCycles = busyCycles + latency;
  };
  const unsigned dwordCount = getTransferDwordCount(inst) * target.waveSize * family.simdsPerMemoryPath;
  cost.issueCycles = family.issueCycles;
  cost.takenBranchCycles = kTakenBranchCycles;
  if (isWaitOrNop(inst.op)) {
    cost.issueCycles *= inst.op == Op::s_nop ? inst.fields.offset + 1 : inst.op == Op::s_delay_alu ? 0 : 1;
  } else if (opInfo.hasTrait(trait::kMfma | trait::kWmma)) {
    assignUnit(ExecutionUnit::Matrix, getMatrixCycles(inst.op, target), 0);
  } else if (isa::isVectorAlu(opInfo.format)) {
    assignUnit(ExecutionUnit::Vector, target.waveSize / family.lanesPerCycle * getRateDivisor(inst.op, target),
               family.vectorLatency);
    cost.issueCycles = cost.busyCycles;
  } else if (isa::isScalarAlu(opInfo.format) || opInfo.format == Format::Smem) {
    assignUnit(ExecutionUnit::Scalar, family.issueCycles,
               opInfo.format == Format::Smem ? kScalarMemoryLatencyCycles : 0);
  } else if (opInfo.format == Format::Ds || opInfo.format == Format::LdsDirect) {
    assignUnit(ExecutionUnit::Lds, dwordCount / kLdsDwordsPerCycle, kLdsLatencyCycles);
  } else {
    assignUnit(ExecutionUnit::Memory, dwordCount / kMemoryDwordsPerCycle, kVectorMemoryLatencyCycles);
  }
}

}  // namespace

InstCost::InstCost(const DecodedInst& decoded, const Target& target) {
  const isa::Inst& inst = decoded.inst;
  setCycleCounts(*this, inst, target);

  const Instruction instruction{.inst = &inst, .target = &target};
  counterMask = getCounterMask(instruction) & ~(1U << kExports);
  if (counterMask == 0 && isa::getOpInfo(inst.op).hasTrait(trait::kStore | trait::kAtomic))
    counterMask = 1U << kStoreCounter;
  waitCounts.fill(kNoWait);
  if (const auto counts = getWaitCounts(instruction)) std::ranges::copy(*counts, waitCounts.begin());
  waitCounts[kStoreCounter] = getStoreWaitCount(inst);

  std::vector<RegisterAccess> accesses;
  appendAccesses(accesses, inst, target);
  if (decoded.dualIssueSecond != nullptr) appendAccesses(accesses, decoded.dualIssueSecond->inst, target);
  for (const RegisterAccess& access : accesses) {
    if (access.registers.end() > kHwReg0) continue;
    if (access.hasRoles(role::kRead)) reads.push_back(access.registers);
    if (access.hasRoles(role::kWrite) && counterMask == 0) writes.push_back(access.registers);
  }
}

}  // namespace riptide::sim
