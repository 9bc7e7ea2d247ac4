// Classifies memory instructions by queue, and decodes wait instructions.
#include "sim/effects/wait_counters.h"

#include "isa/waitcnt.h"

namespace riptide::sim {

using namespace isa;

QueueSet::QueueSet(const Instruction& instruction, bool flatMayReachLds) {
  const Format format = instruction.getFormat();
  if (format == Format::Smem || instruction.getOpInfo().immediate == Immediate::Message) insert(kScalarMemory);
  if (format == Format::LdsDirect) insert(kParameterLoad);
  if (format == Format::Export) addExport(instruction.inst->fields.offset);
  if (format == Format::Ds && instruction.getOpcode() != Op::ds_nop)
    insert(instruction.hasFlag(flag::kGds) ? kGdsAccess : kLdsAccess);
  if (contains(kGdsAccess)) insert(kGdsData);
  if (isVectorMemory(format)) addVectorMemory(instruction, flatMayReachLds);
}

void QueueSet::addExport(int32_t exportTarget) {
  constexpr std::pair<int32_t, Queue> kFirstTargets[] = {{32, kParameterExport},
                                                         {21, kDualSourceExport},
                                                         {20, kPrimitiveExport},
                                                         {12, kPositionExport},
                                                         {0, kColorExport}};
  for (const auto& [firstTarget, queue] : kFirstTargets)
    if (exportTarget >= firstTarget) return insert(queue);
}

void QueueSet::addVectorMemory(const Instruction& instruction, bool flatMayReachLds) {
  const Target& target = *instruction.target;
  const OpInfo& opInfo = instruction.getOpInfo();
  const bool writesMemory = opInfo.hasTrait(trait::kStore | trait::kAtomic);
  if (target.generation == Generation::Gfx6 && writesMemory) insert(kStoreData);
  const bool mayReachLds = opInfo.format == Format::Flat && flatMayReachLds;
  if (mayReachLds && !target.isAtLeast(Generation::Gfx10)) {
    insert(kFlatToMemory);
    return insert(kFlatToLds);
  }
  if (mayReachLds) insert(kLdsAccess);
  const bool returnsData = opInfo.hasTrait(trait::kLoad) || instruction.inst->dst[0].isPresent() ||
                           instruction.getOpcode() == Op::global_inv;
  // From gfx10, stores use a separate counter, on which no register depends.
  if (!returnsData &&
      (target.isAtLeast(Generation::Gfx10) || !(writesMemory || instruction.getOpcode() == Op::buffer_wbl2)))
    return;
  const bool samples = opInfo.format == Format::Mimg && (opInfo.srcCount == 4 || opInfo.hasTrait(trait::kGather));
  insert(opInfo.hasTrait(trait::kBvh) ? kBvh : samples ? kSampler : kVectorMemory);
}

Counter getHardwareCounter(Counter counter, const Target& target) {
  if (target.isAtLeast(Generation::Gfx12)) return counter;
  return counter == kSamples || counter == kBvhLoads ? kLoads : counter == kConstants ? kLds : counter;
}

unsigned getCounterMask(const Instruction& instruction) {
  const QueueSet queues(instruction, instruction.target->hasFeature(Feature::GlobalInsts));
  unsigned counters = 0;
  for (unsigned queue = 0; queue < std::size(kQueues); ++queue)
    if (queues.contains(queue)) counters |= 1U << getHardwareCounter(kQueues[queue].counter, *instruction.target);
  return counters;
}

std::optional<Counts> getWaitCounts(const Instruction& instruction) {
  const Inst& inst = *instruction.inst;
  const auto bits = uint16_t(inst.fields.offset);
  Counts counts;
  counts.fill(kNoWait);
  const auto setWaitCount = [&](Counter counter, unsigned count, unsigned limit) {
    if (count < limit && (!inst.src[0].isPresent() || inst.src[0].code == reg::kNull || inst.src[0].isVgpr()))
      counts[counter] = uint8_t(count);
  };
  switch (inst.op) {
    case Op::s_waitcnt: {
      const WaitCounts requested = unpackWaitCounts(bits, instruction.target->generation);
      const WaitCounts limits = getWaitCountLimits(instruction.target->generation);
      for (const Counter counter : {kLoads, kSamples, kBvhLoads}) setWaitCount(counter, requested.vm, limits.vm);
      for (const Counter counter : {kLds, kConstants}) setWaitCount(counter, requested.lgkm, limits.lgkm);
      setWaitCount(kExports, requested.exp, limits.exp);
      break;
    }
    case Op::s_wait_idle: counts.fill(0); break;
    case Op::s_waitcnt_vmcnt:
    case Op::s_wait_loadcnt: setWaitCount(kLoads, bits, 63); break;
    case Op::s_wait_samplecnt: setWaitCount(kSamples, bits, 63); break;
    case Op::s_wait_bvhcnt: setWaitCount(kBvhLoads, bits, 7); break;
    case Op::s_waitcnt_lgkmcnt:
    case Op::s_wait_dscnt: setWaitCount(kLds, bits, 63); break;
    case Op::s_wait_kmcnt: setWaitCount(kConstants, bits, 31); break;
    case Op::s_waitcnt_expcnt:
    case Op::s_wait_expcnt: setWaitCount(kExports, bits, 7); break;
    case Op::s_wait_loadcnt_dscnt: setWaitCount(kLoads, bits >> 8 & 63, 63); [[fallthrough]];
    case Op::s_wait_storecnt_dscnt: setWaitCount(kLds, bits & 63, 63); break;
    default:
      if (instruction.getFormat() != Format::Vinterp) return std::nullopt;
      setWaitCount(kExports, inst.fields.control, 7);
  }
  return counts;
}

}  // namespace riptide::sim
