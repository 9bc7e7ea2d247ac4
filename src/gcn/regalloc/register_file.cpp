#include "gcn/regalloc/register_file.h"

#include <ratio>

namespace riptide::gcn {

/// A lane mask with a live range this long does not prefer VCC, which leaves VCC to the short encodings of other
/// masks.
constexpr uint32_t kMaxVccLiveRangeInstCount = 12;
/// The lowest vector registers, up to this count, are used without first searching for a reserved one to share. A
/// higher count saves compile time, and may raise the register count.
constexpr unsigned kMinExpectedVgprCount = 20;
/// Bounds on the length of the copy-affinity chain that is searched for a hint. Longer chains cost compile time.
constexpr unsigned kMaxHintLookupDepth = 4;
constexpr unsigned kMaxHintSearchDepth = 3;

/// Relative costs per dword in findCheapestEviction. Losing occupancy or saving a register outweighs several
/// copies.
constexpr unsigned kAboveSoftLimitCost = 8;
constexpr unsigned kCalleeSaveCost = 8;
constexpr unsigned kMisalignmentCost = 2;
constexpr unsigned kCopyCost = 2;
/// Tie-breakers: an evicted member of another tuple probably has to be copied back, and the owner of a softly
/// reserved register loses its hint.
constexpr unsigned kTupleMemberEvictionCost = 1;
constexpr unsigned kSoftReservationCost = 1;

/// The fraction of the allocatable VGPRs above which pressure makes the assigner limit fragmentation. A lower value
/// saves copies that assemble large tuples, and leaves more alignment gaps that can lower occupancy.
using FragmentationPressureRatio = std::ratio<7, 8>;

RegisterFile::RegisterFile(const Function& function, const Target& target, const Liveness& liveness,
                           unsigned softLimit)
    : function_(function),
      target_(target),
      bank_(liveness.getBank()),
      allocatable_(liveness.getAllocatable()),
      hints_(function, target, liveness),
      belowSoftLimit_(
          allocatable_ &
          RegisterSet::makeRange(0, std::min(softLimit, bank_ == Bank::Sgpr ? kMaxSgprCount : kRegistersPerBank))),
      expectedUsed_(belowSoftLimit_ &
                    RegisterSet::makeRange(0, bank_ == Bank::Sgpr
                                                  ? kRegistersPerBank
                                                  : std::max(liveness.getMaxPressure(), kMinExpectedVgprCount))),
      assignments_(function_.vregs.size()),
      tupleBases_(function_.tuples.size(), kNoReg),
      free_(allocatable_) {
  if (function_.hasCalls || !function_.source->attributes.isEntryPoint())
    calleeSaved_ =
        getCallPreservedRegisters(function_, bank_) & RegisterSet::makeRange(0, target.getAddressableVgprCount());
  if (bank_ == Bank::Vgpr && function_.hasCalls) calleeSaved_ |= findUsuallyPreservedVgprs(function_, allocatable_);
  limitsFragmentation_ = bank_ == Bank::Vgpr &&
                         FragmentationPressureRatio::den * liveness.getMaxPressure() >
                             FragmentationPressureRatio::num * allocatable_.size() &&
                         std::ranges::max(function_.tuples, {}, &Tuple::size).size >= kLargeTupleDwordCount;
  if (!function_.source->attributes.isEntryPoint()) needsSave_ = calleeSaved_;
  needsNoSave_ = belowSoftLimit_ - needsSave_;
}

void RegisterFile::freeRegister(VirtualRegister vreg) {
  const unsigned reg = getRegister(vreg);
  if (getOccupant(reg) != vreg) return;
  free_.insert(reg);
  if (function_.vregs[vreg].hasMultipleDefs && assignments_[vreg].hint == reg && !softReserved_.contains(reg))
    setHint(vreg, reg);
  if (softReserved_.contains(reg) &&
      hints_.findNextDefinition(reservationOwners_[reg], position_ + 1) == AllocationHints::kNever)
    softReserved_.erase(reg);
}

void RegisterFile::setHint(VirtualRegister vreg, unsigned reg) {
  assignments_[vreg].hint = uint16_t(reg);
  reservationOwners_[reg] = vreg;
  softReserved_.insert(reg);
}

void RegisterFile::clearHintIfOccupied(VirtualRegister vreg) {
  const TupleId tuple = function_.vregs[vreg].tuple;
  const auto isLive = [&](VirtualRegister member) {
    return getRegister(member) != kNoReg && getOccupant(getRegister(member)) == member;
  };
  const auto isHintOccupied = [&](VirtualRegister member) { return !free_.contains(assignments_[member].hint); };
  if (std::ranges::any_of(function_.getTupleMembers(tuple), isLive) ||
      std::ranges::none_of(function_.getTupleMembers(tuple), isHintOccupied))
    return;
  tupleBases_[tuple] = kNoReg;
  for (VirtualRegister member : function_.getTupleMembers(tuple)) assignments_[member].hint = kNoReg;
}

bool RegisterFile::isCopyRelated(VirtualRegister a, VirtualRegister b) const {
  const VirtualRegister targetA = hints_.getCopyTarget(a);
  const VirtualRegister targetB = hints_.getCopyTarget(b);
  return a == b || targetA == b || targetB == a ||
         (targetA && (targetA == targetB || hints_.getCopyTarget(targetA) == b)) ||
         (targetB && hints_.getCopyTarget(targetB) == a);
}

bool RegisterFile::canUseReservedRegister(VirtualRegister vreg, unsigned reg) {
  return !softReserved_.contains(reg) || isCopyRelated(vreg, reservationOwners_[reg]) ||
         hints_.findNextDefinition(reservationOwners_[reg], position_) >= hints_.getLiveRangeEnd(vreg);
}

/// Returns the existing hint of `vreg` or of one of its transitive copy targets, or kNoReg.
unsigned RegisterFile::getExistingHint(VirtualRegister vreg) const {
  for (unsigned depth = 0; vreg && depth < kMaxHintLookupDepth; ++depth, vreg = hints_.getCopyTarget(vreg)) {
    if (assignments_[vreg].hint != kNoReg) return assignments_[vreg].hint;
    if (hints_.getPrecoloredReg(vreg) != kNoReg) return hints_.getPrecoloredReg(vreg);
  }
  return kNoReg;
}

/// Returns whether, with `tuple` based at `first`, each member's register will be free at that member's definition.
bool RegisterFile::canAssignTupleAt(TupleId tuple, unsigned first) {
  const std::span<const VirtualRegister> members = function_.getTupleMembers(tuple);
  if (first >= kRegistersPerBank || first % getAlignment(members.size()) != 0) return false;
  for (unsigned i = 0; i < members.size(); ++i) {
    const unsigned reg = first + i;
    if (!allocatable_.contains(reg)) return false;
    const VirtualRegister occupant = getOccupant(reg);
    if (occupant && !isCopyRelated(occupant, members[i]) &&
        hints_.getLiveRangeEnd(occupant) > hints_.findNextDefinition(members[i], position_))
      return false;
    if (!canUseReservedRegister(members[i], reg)) return false;
  }
  return true;
}

bool RegisterFile::prefersVcc(VirtualRegister vreg) {
  return function_.vregs[vreg].isLaneMask && hints_.getLiveRangeEnd(vreg) - position_ < kMaxVccLiveRangeInstCount &&
         !hints_.overlapsVccHint(vreg, position_);
}

RegisterSet RegisterFile::getPreferredRegisters(VirtualRegister vreg) {
  return isLiveAcrossCall(vreg) ? allocatable_ & calleeSaved_ : needsNoSave_;
}

void RegisterFile::chooseTupleBase(TupleId tuple, unsigned freeHint) {
  tupleBases_[tuple] = kNoBaseFound;
  const std::span<const VirtualRegister> members = function_.getTupleMembers(tuple);
  const RegisterSet preferred = getPreferredRegisters(members[0]);
  const bool needsCalleeSaved = isLiveAcrossCall(members[0]);
  const auto commitBase = [&](unsigned first) {
    tupleBases_[tuple] = uint16_t(first);
    for (unsigned i = 0; i < members.size(); ++i) setHint(members[i], first + i);
  };
  const auto tryBase = [&](unsigned first) {
    if (!canAssignTupleAt(tuple, first) || (needsCalleeSaved && !calleeSaved_.contains(first))) return false;
    commitBase(first);
    return true;
  };
  unsigned lastTriedBase = kNoReg;
  for (unsigned i = 0; i < members.size(); ++i) {
    const bool isLive = getRegister(members[i]) != kNoReg && getOccupant(getRegister(members[i])) == members[i];
    const unsigned hint = isLive ? getRegister(members[i]) : getExistingHint(members[i]);
    if (hint == kNoReg || hint - i == lastTriedBase) continue;
    lastTriedBase = hint - i;
    if (tryBase(lastTriedBase)) return;
  }
  if (prefersVcc(members[0]) && tryBase(reg::kVcc.getIndex())) return;
  if (preferred.contains(freeHint) && freeHint % getPreferredAlignment(members.size()) == 0 && tryBase(freeHint))
    return;
  // Try the registers that are free now first. Finding those that become free in time needs a search.
  const unsigned alignment = getPreferredAlignment(members.size());
  const unsigned firstFree =
      ((free_ & preferred) - softReserved_).findRangeStarts(members.size(), alignment).findFirst();
  if (expectedUsed_.contains(firstFree + members.size() - 1) && tryBase(firstFree)) return;
  for (RegisterSet starts = preferred.findRangeStarts(members.size(), alignment); !starts.empty();)
    if (tryBase(starts.popFirst())) return;
  // Override soft reservations: their owners may find other registers when they are defined.
  if (const unsigned first = (free_ & preferred).findRangeStarts(members.size(), alignment).findFirst();
      limitsFragmentation_ && first != kNoReg)
    commitBase(first);
}

unsigned RegisterFile::findHint(VirtualRegister vreg, unsigned freeHint) {
  for (unsigned depth = 0; vreg && depth < kMaxHintSearchDepth; ++depth, vreg = hints_.getCopyTarget(vreg)) {
    const VirtualRegisterInfo& info = function_.vregs[vreg];
    if (assignments_[vreg].hint == kNoReg && info.tuple && tupleBases_[info.tuple] == kNoReg)
      chooseTupleBase(info.tuple, freeHint - info.tupleIndex);
    if (assignments_[vreg].hint == kNoReg && info.tuple && tupleBases_[info.tuple] != kNoBaseFound) {
      // `vreg` substitutes for a member of a tuple that already has a base, so its hint is relative to the adjacent
      // member.
      const unsigned neighborIndex = info.tupleIndex == 0 ? 1 : info.tupleIndex - 1;
      const unsigned neighborReg = getRegister(function_.getTupleMembers(info.tuple)[neighborIndex]);
      return (neighborReg != kNoReg ? neighborReg - neighborIndex : tupleBases_[info.tuple]) + info.tupleIndex;
    }
    if (assignments_[vreg].hint != kNoReg) return assignments_[vreg].hint;
    if (hints_.getPrecoloredReg(vreg) != kNoReg) return hints_.getPrecoloredReg(vreg);
  }
  return kNoReg;
}

unsigned RegisterFile::chooseRegister(VirtualRegister vreg, unsigned dwordCount, const RegisterSet& allowed,
                                      unsigned freeHint) {
  const RegisterSet starts =
      dwordCount == 1 ? allowed : allowed.findRangeStarts(dwordCount, getAlignment(dwordCount));
  const bool mayHaveHint = function_.vregs[vreg].tuple || function_.vregs[vreg].hasMultipleDefs ||
                           hints_.getCopyTarget(vreg) || hints_.getPrecoloredReg(vreg) != kNoReg;
  const unsigned hint = mayHaveHint ? findHint(vreg, freeHint) : kNoReg;
  if (starts.contains(hint) &&
      (!isLiveAcrossCall(vreg) || calleeSaved_.contains(hint) || function_.vregs[vreg].hasMultipleDefs))
    return hint;
  if (prefersVcc(vreg) && starts.contains(reg::kVcc.getIndex())) return reg::kVcc.getIndex();
  if (starts.contains(freeHint) && canUseReservedRegister(vreg, freeHint)) return freeHint;

  if (limitsFragmentation_ && dwordCount == 1) {
    const RegisterSet unreserved = (allowed & getPreferredRegisters(vreg)) - softReserved_;
    if (const unsigned gap = (unreserved - unreserved.findFullGroups(kLargeTupleDwordCount)).findFirst();
        gap != kNoReg)
      return gap;
  }
  const auto findStartsIn = [&](RegisterSet set) {
    return dwordCount == 1 ? set : set.findRangeStarts(dwordCount, getPreferredAlignment(dwordCount));
  };
  const RegisterSet preferred = allowed & getPreferredRegisters(vreg);
  // The hint of this pair member is occupied. Choose a free pair, so that the other member needs one copy.
  if (hint != kNoReg && dwordCount == 1 && function_.tuples[function_.vregs[vreg].tuple].size == 2) {
    const unsigned pair = (preferred - softReserved_).findRangeStarts(2, getAlignment(2)).findFirst();
    if (expectedUsed_.contains(pair + 1)) return pair + function_.vregs[vreg].tupleIndex;
  }
  const unsigned unreserved = findStartsIn(preferred - softReserved_).findFirst();
  if (expectedUsed_.contains(unreserved)) return unreserved;
  for (RegisterSet candidates = findStartsIn(preferred); candidates.findFirst() < unreserved;) {
    const unsigned first = candidates.popFirst();
    unsigned i = 0;
    while (i < dwordCount && canUseReservedRegister(vreg, first + i)) ++i;
    if (i == dwordCount) return first;
  }
  if (unreserved != kNoReg) return unreserved;
  const unsigned fallback = findStartsIn(allowed & belowSoftLimit_).findFirst();
  return fallback != kNoReg || dwordCount > 1 ? fallback : starts.findFirst();
}

unsigned RegisterFile::findCheapestEviction(std::span<const Operand> tuple, RegisterSet excluded,
                                            bool isLive) const {
  unsigned best = kNoReg;
  unsigned bestCost = ~0U;
  for (RegisterSet starts = (allocatable_ - excluded).findRangeStarts(tuple.size(), getAlignment(tuple.size()));
       !starts.empty() && bestCost != 0;) {
    const unsigned first = starts.popFirst();
    unsigned cost = belowSoftLimit_.contains(first + tuple.size() - 1) ? 0 : kAboveSoftLimitCost * tuple.size();
    if (first % getPreferredAlignment(tuple.size()) != 0) cost += kMisalignmentCost * tuple.size();
    for (unsigned i = 0; i < tuple.size() && cost < bestCost; ++i) {
      const VirtualRegister occupant = getOccupant(first + i);
      if (isLive && occupant == tuple[i].getVreg()) continue;
      cost += needsSave_.contains(first + i) && !written_.contains(first + i) ? kCalleeSaveCost : 0;
      if (isLive) cost += kCopyCost;
      if (occupant)
        cost += kCopyCost + (function_.vregs[occupant].tuple ? kTupleMemberEvictionCost : 0);
      else if (softReserved_.contains(first + i))
        cost += kSoftReservationCost;
    }
    if (cost < bestCost) {
      best = first;
      bestCost = cost;
    }
  }
  return best;
}

}  // namespace riptide::gcn
