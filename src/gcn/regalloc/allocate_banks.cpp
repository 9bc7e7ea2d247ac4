#include "gcn/regalloc/allocate_banks.h"

#include "gcn/regalloc/regalloc.h"
#include "gcn/schedule/schedule.h"
#include "ir/call_abi.h"
#include "support/bits.h"
#include "support/error.h"
#include "target/budget.h"

namespace riptide::gcn {
namespace {
/// The scratch SGPR pair of a callable function: neither argument registers nor callee-saved.
constexpr PhysicalRegister kCalleeScratchSgprPair = PhysicalRegister::makeSgpr(46);

/// The estimated number of registers that fragmentation by small tuples adds to the pressure. Each further dword of
/// the largest tuple adds kFragmentationRegistersPerDword. A higher estimate saves copies, and leaves fewer
/// registers for hiding latency.
constexpr unsigned kFragmentationRegisterCount = 4;
constexpr unsigned kFragmentationRegistersPerDword = 2;
/// The range of tuple sizes over which the estimate grows.
constexpr unsigned kSmallTupleDwordCount = 4;
constexpr unsigned kMaxFragmentingTupleDwordCount = 8;
/// The spiller leaves headroom if the estimate exceeds this. Headroom costs spills and saves copies.
constexpr unsigned kHeadroomThresholdRegisterCount = 8;
/// The soft limit allows for the estimate divided by this. A larger divisor accepts more copies for occupancy.
constexpr unsigned kSoftLimitFragmentationDivisor = 2;

/// This many VGPRs allow maximum occupancy on every processor.
constexpr unsigned kMaxOccupancyVgprCount = 24;

/// Load hoisting may lower occupancy by one step if the pressure is already within this many VGPRs of that step.
constexpr unsigned kOccupancyMarginVgprCount = 16;
/// The minimum limit on SGPR-spill VGPRs: four for the prologue's saves, and one to stage spills to scratch memory.
constexpr unsigned kMinSpillVgprLimit = 5;
/// Above that, at most one in this many candidate VGPRs holds SGPR spills. A larger value spills SGPRs to scratch
/// memory sooner, and a smaller one VGPRs.
constexpr unsigned kCandidatesPerSpillVgpr = 2;
/// The estimated spill lanes for each SGPR of excess demand. More lanes leave fewer allocatable VGPRs, and make a
/// second allocation attempt less likely.
constexpr int kSpillLanesPerExcessSgpr = 2;
/// The spill lanes that a caller or callee reserves in its first allocation attempt, with the same trade-off.
constexpr unsigned kCallSpillLaneCount = 128;

/// If VGPR demand is within this margin of the limit, SGPR-spill VGPRs are reserved before allocation. That costs
/// an SGPR liveness analysis and makes a second allocation attempt less likely.
constexpr unsigned kSpillReservationMarginVgprCount = 8;

/// The estimated number of SGPRs for the exec masks that CFG linearisation adds later. A higher estimate reserves
/// more SGPR-spill VGPRs, and makes a second allocation attempt less likely.
constexpr unsigned kEstimatedExecMaskSgprCount = 12;

/// The spiller leaves headroom for fragmentation only if the allocatable registers are at least this multiple of
/// the headroom. A lower value trades more spills for fewer copies.
constexpr unsigned kMinRegistersPerHeadroomRegister = 16;

/// Returns the estimated number of registers lost to fragmentation, which grows with the largest tuple.
unsigned estimateFragmentation(const Function& function) {
  const unsigned tupleSize = std::clamp(std::ranges::max(function.tuples, {}, &Tuple::size).size,
                                        kSmallTupleDwordCount, kMaxFragmentingTupleDwordCount);
  return kFragmentationRegisterCount + (tupleSize - kSmallTupleDwordCount) * kFragmentationRegistersPerDword;
}

bool usesAgprs(const Function& function) { return function.usedBankMask & getKindBit(Bank::Agpr); }

/// Returns the VGPRs that can hold spilled SGPRs throughout `function`.
RegisterSet getSgprSpillCandidates(const Function& function, const Frame& frame) {
  RegisterSet candidates = RegisterSet::makeRange(0, frame.budget.vgprCount) - frame.wwmVgprs;
  if (function.hasCalls)
    candidates =
        candidates & (getCalleeSavedRegisters(Bank::Vgpr) | getCallPreservedRegisters(function, Bank::Vgpr));
  for (const ir::InlineAsm& assembly : function.source->inlineAsms)
    for (const PhysicalRegister reg : assembly.clobbers)
      if (reg.isVgpr()) candidates.erase(reg.getIndex());
  return candidates;
}

/// Returns the maximum number of SGPR-spill VGPRs. Further SGPRs are spilled to scratch memory.
unsigned getMaxSpillVgprCount(const Function& function, const Frame& frame) {
  return std::max(getSgprSpillCandidates(function, frame).size() / kCandidatesPerSpillVgpr, kMinSpillVgprLimit);
}

RegisterSet getAllocatableSgprs(const Function& function, const Target& target, const Frame& frame) {
  const bool isEntry = function.source->attributes.isEntryPoint();
  RegisterSet allocatable =
      RegisterSet::makeRange(0, isEntry ? (frame.budget.sgprCount & ~1U) - 2 : frame.budget.sgprCount);
  allocatable |= RegisterSet::makeTuple(reg::kVcc, target.getLaneMaskDwordCount());
  if (!isEntry) allocatable = allocatable - RegisterSet::makeTuple(kCalleeScratchSgprPair, 2);
  if (!isEntry || function.hasCalls) allocatable.erase(abi::kStackPointer.getIndex());
  if ((!isEntry || frame.hasScratch) && !target.hasFeature(Feature::FlatScratch))
    allocatable = allocatable - RegisterSet::makeTuple(abi::kScratchDescriptor, 4);
  return allocatable;
}

RegisterSet getAllocatableVgprs(const Function& function, const Frame& frame) {
  RegisterSet allocatable = RegisterSet::makeRange(0, frame.budget.vgprCount) - frame.wwmVgprs;
  RegisterSet candidates = getSgprSpillCandidates(function, frame);
  for (unsigned i = 0;
       i < frame.reservedSpillVgprCount + (usesAgprs(function) ? std::size(frame.agprCopyVgprs) : 0); ++i) {
    if (candidates.empty())
      throw Unsupported("a VGPR limit of " + std::to_string(frame.budget.vgprCount) +
                        ", which is too low to reserve " + std::to_string(frame.reservedSpillVgprCount) +
                        " VGPRs for SGPR spills");
    const unsigned highest = candidates.getUpperBound() - 1;
    candidates.erase(highest);
    allocatable.erase(highest);
  }
  return allocatable;
}

/// Returns the largest VGPR count with the same occupancy as `requiredCount`.
unsigned getMaxVgprsAtSameOccupancy(const Target& target, const Frame& frame, unsigned requiredCount) {
  const unsigned waveCount = std::clamp(
      getOccupancyForVgprs(target, std::min(requiredCount, frame.budget.vgprCount)), 1U, frame.budget.maxWaveCount);
  return std::min(getVgprBudget(target, waveCount), frame.budget.vgprCount);
}

void allocateBank(Function& function, const Target& target, Frame& frame, Liveness& liveness, unsigned softLimit) {
  const Bank bank = liveness.getBank();
  if (bank != Bank::Sgpr && liveness.getMaxDemand() > liveness.getAllocatable().size() &&
      coalesceCopies(function, liveness))
    liveness = Liveness(function, bank, liveness.getAllocatable());
  if (liveness.getMaxDemand() > liveness.getAllocatable().size()) {
    // Without headroom, the tuple operands of matrix instructions would be assembled with one copy per dword.
    const unsigned fragmentation = estimateFragmentation(function);
    const bool needsHeadroom = bank == Bank::Vgpr && fragmentation > kHeadroomThresholdRegisterCount &&
                               !function.hasCalls &&
                               liveness.getAllocatable().size() >= kMinRegistersPerHeadroomRegister * fragmentation;
    frame.spillSlotCounts[unsigned(bank)] = insertSpills(function, liveness, needsHeadroom ? fragmentation : 0);
    liveness = Liveness(function, bank, liveness.getAllocatable());
  }
  frame.writtenRegisters[unsigned(bank)] |= assignRegisters(function, target, liveness, softLimit);
}

}  // namespace

Liveness prepareVgprAllocation(Function& function, const Target& target, Frame& frame) {
  const bool isCallerOrCallee = function.hasCalls || !function.source->attributes.isEntryPoint();
  frame.reservedSpillVgprCount = std::max<unsigned>(frame.reservedSpillVgprCount,
                                                    isCallerOrCallee ? kCallSpillLaneCount / target.waveSize : 0);
  return {function, Bank::Vgpr, getAllocatableVgprs(function, frame)};
}

unsigned getTargetPressure(const Frame& frame) {
  return std::min(frame.budget.vgprCount, kMaxOccupancyVgprCount) - kFragmentationRegisterCount;
}

unsigned computeLatencyRegisterBudget(const Function& function, const Target& target, const Frame& frame,
                                      const Liveness& vgprLiveness) {
  const unsigned fragmentation = estimateFragmentation(function);
  const unsigned desiredCount = std::max(
      vgprLiveness.getMaxPressure() + estimateLatencyRegisterCount(function, vgprLiveness.getMaxPressure()),
      kMaxOccupancyVgprCount);
  const unsigned occupancyLimit = getMaxVgprsAtSameOccupancy(
      target, frame, vgprLiveness.getMaxPressure() + fragmentation + kOccupancyMarginVgprCount);
  return std::min({desiredCount + fragmentation, occupancyLimit, vgprLiveness.getAllocatable().size()}) -
         fragmentation;
}

void allocateVectorRegisters(Function& function, const Target& target, Frame& frame, Liveness& vgprLiveness) {
  if (vgprLiveness.getMaxDemand() + kSpillReservationMarginVgprCount > vgprLiveness.getAllocatable().size()) {
    // VGPR pressure is near the limit, so reserve the SGPR-spill VGPRs now.
    const RegisterSet allocatable = getAllocatableSgprs(function, target, frame);
    const int excessSgprCount = int(Liveness(function, Bank::Sgpr, allocatable).getMaxDemand() +
                                    (function.cfg.size() > 1 ? kEstimatedExecMaskSgprCount : 0)) -
                                int(allocatable.size());
    const unsigned desiredCount =
        std::min<unsigned>(divideCeil(std::max(excessSgprCount, 0) * kSpillLanesPerExcessSgpr, target.waveSize),
                           getMaxSpillVgprCount(function, frame));
    if (desiredCount > frame.reservedSpillVgprCount) {
      frame.reservedSpillVgprCount = desiredCount;
      vgprLiveness.setAllocatable(getAllocatableVgprs(function, frame));
    }
  }
  // A callable function has no soft limit: high caller-saved registers are cheaper than low callee-saved ones.
  const bool isEntry = function.source->attributes.isEntryPoint();
  allocateBank(function, target, frame, vgprLiveness,
               isEntry
                   ? getMaxVgprsAtSameOccupancy(target, frame,
                                                vgprLiveness.getMaxPressure() + estimateFragmentation(function) /
                                                                                    kSoftLimitFragmentationDivisor)
                   : frame.budget.vgprCount);

  RegisterSet& agprs = frame.writtenRegisters[unsigned(Bank::Agpr)];
  if (usesAgprs(function) || function.source->attributes.referencesAgprs) {
    Liveness liveness(function, Bank::Agpr, RegisterSet::makeRange(0, frame.budget.agprCount));
    allocateBank(function, target, frame, liveness, frame.budget.agprCount);
    RegisterSet unusedVgprs =
        getSgprSpillCandidates(function, frame) - frame.writtenRegisters[unsigned(Bank::Vgpr)];
    if (usesAgprs(function)) {
      for (PhysicalRegister& vgpr : frame.agprCopyVgprs) {
        vgpr = PhysicalRegister::makeVgpr(unusedVgprs.popFirst());
        frame.writtenRegisters[unsigned(Bank::Vgpr)].insert(vgpr.getIndex());
      }
    }
  }
  if (!function.hasCalls) {
    const unsigned end = function.source->attributes.isEntryPoint()
                             ? frame.budget.agprCount
                             : std::min(frame.budget.agprCount, getCalleeSavedRegisters(Bank::Agpr).findFirst());
    const unsigned first = agprs.getUpperBound();
    frame.agprSlotCount = std::min(end - std::min(end, first), frame.spillSlotCounts[unsigned(Bank::Vgpr)]);
    if (frame.agprSlotCount != 0) frame.firstSpillAgpr = PhysicalRegister::makeAgpr(first);
    agprs |= RegisterSet::makeRange(first, first + frame.agprSlotCount);
  }
  frame.hasScratch = frame.objectBytes != 0 || function.usesStack || function.hasCalls ||
                     frame.spillSlotCounts[unsigned(Bank::Vgpr)] + frame.spillSlotCounts[unsigned(Bank::Agpr)] >
                         frame.agprSlotCount ||
                     frame.reservedSpillVgprCount >= getMaxSpillVgprCount(function, frame);
}

bool allocateScalarRegisters(Function& function, const Target& target, Frame& frame, object::KernelInputs& inputs) {
  const bool isEntry = function.source->attributes.isEntryPoint();
  RegisterSet& sgprs = frame.writtenRegisters[unsigned(Bank::Sgpr)];
  const RegisterSet allocatable = getAllocatableSgprs(function, target, frame);
  if (isEntry) sgprs = RegisterSet::makeRange(0, assignPreloadedRegisters(function, target, frame, inputs));
  Liveness liveness(function, Bank::Sgpr, allocatable);
  allocateBank(function, target, frame, liveness, kRegistersPerBank);

  const RegisterSet generalSgprs = RegisterSet::makeRange(0, frame.budget.sgprCount);
  const RegisterSet unusedSgprs =
      (allocatable | RegisterSet::makeRange((frame.budget.sgprCount & ~1U) - 2, frame.budget.sgprCount)) - sgprs;
  const unsigned scratchIndex =
      isEntry ? (unusedSgprs & generalSgprs).findRangeStarts(2, 2).findFirst() : kCalleeScratchSgprPair.getIndex();
  if (scratchIndex == kNoReg)
    throw Unsupported("inline assembly that leaves no aligned SGPR pair free for use as a temporary");
  frame.scratchSgprPair = PhysicalRegister::makeSgpr(scratchIndex);
  if (isEntry && function.hasCalls) sgprs.insert(abi::kStackPointer.getIndex());

  const unsigned savedSgprCount = getPrologueSavedRegisters(function, Bank::Sgpr, sgprs).size();
  frame.laneSlotCount = frame.spillSlotCounts[unsigned(Bank::Sgpr)];
  unsigned requiredCount = divideCeil(frame.laneSlotCount + savedSgprCount, target.waveSize);
  RegisterSet candidates = getSgprSpillCandidates(function, frame) - frame.writtenRegisters[unsigned(Bank::Vgpr)];
  if (candidates.size() < requiredCount) {
    if (const unsigned maxCount = getMaxSpillVgprCount(function, frame); frame.reservedSpillVgprCount < maxCount) {
      frame.reservedSpillVgprCount = std::clamp(requiredCount, frame.reservedSpillVgprCount + 1, maxCount);
      return false;
    }
    requiredCount = candidates.size();
    checkInvariant(requiredCount >= frame.reservedSpillVgprCount,
                   "fewer SGPR-spill VGPRs are free than Frame::reservedSpillVgprCount");
    frame.laneSlotCount = (requiredCount - 1) * target.waveSize - savedSgprCount;
  }
  // Prefer call-preserved VGPRs. Others are saved around the calls that clobber them.
  if (const RegisterSet callPreserved = candidates & getCallPreservedRegisters(function, Bank::Vgpr);
      function.hasCalls && callPreserved.size() >= requiredCount)
    candidates = callPreserved;
  while (frame.sgprSpillVgprs.size() < requiredCount)
    frame.sgprSpillVgprs.push_back(PhysicalRegister::makeVgpr(candidates.popFirst()));
  return true;
}

}  // namespace riptide::gcn
