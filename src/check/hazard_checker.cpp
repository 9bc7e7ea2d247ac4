// Evaluates the hazard tables. An instruction that matches a rule's first pattern creates a pending event, which
// ages and expires as the rule specifies. An instruction that matches the second pattern is tested against the
// events that reach it.
#include "check/hazard_checker.h"

#include <bit>

#include "check/dataflow.h"
#include "check/predicates.h"
#include "support/error.h"

namespace riptide::check {
namespace {

/// Rules that one instruction matches, with one bit per rule.
struct RuleMasks {
  uint64_t first = 0;
  uint64_t second = 0;
  uint64_t ends = 0;
};

bool hasBit(uint64_t bits, unsigned ruleIndex) { return (bits >> ruleIndex & 1) != 0; }

uint64_t getSgprPairBit(RegisterRange sgprs) { return uint64_t{1} << sgprs.first.getIndex() / 2 % 64; }

bool matchesPattern(const InstructionPattern& pattern, const Instruction& instruction) {
  const auto hasRoles = [&](const RegisterAccess& access) { return access.hasRoles(pattern.roles); };
  return pattern.matches != nullptr && pattern.matches(instruction) &&
         (pattern.roles == 0 || std::ranges::any_of(instruction.accesses, hasRoles));
}

unsigned getWaitStateCount(const Instruction& instruction) {
  const unsigned mask = instruction.target->isAtLeast(Generation::Gfx8) ? 15 : 7;
  return instruction.getOpcode() == isa::Op::s_nop ? (instruction.inst->fields.offset & mask) + 1 : 1;
}

bool tracksEachRegister(const Hazard& hazard) {
  return hazard.endedByOverwrite && hazard.unit == DistanceUnit::Unbounded;
}

/// Returns the boundary before which `hazard` must expire. Fixed wait states after a register write must elapse
/// before an epilogue.
Boundary getBoundary(const Hazard& hazard) {
  const bool isFixedDelay = hazard.unit == DistanceUnit::WaitStates && hazard.refineDistance == nullptr &&
                            hazard.continuation == RuleContinuation::Report &&
                            (hazard.first.roles & role::kWrite) != 0;
  return isFixedDelay ? Boundary::Epilogue : hazard.boundary;
}

/// Returns whether `hazard` must expire before a tail call or, if `isTailCall` is false, before an epilogue.
bool mustExpireBeforeExit(const Hazard& hazard, bool isTailCall) {
  const Boundary boundary = getBoundary(hazard);
  return isTailCall ? boundary == Boundary::EpilogueOrTailCall : boundary != Boundary::None;
}

class HazardChecker {
 public:
  HazardChecker(const Function& function, bool isKernel) : function_(function), isKernel_(isKernel) {
    for (const std::span<const Hazard> table : {getGcnHazards(), getMatrixHazards(), getRdnaHazards()})
      for (const Hazard& hazard : table)
        if (hazard.appliesTo(function.getTarget())) rules_.push_back(&hazard);
    checkInvariant(rules_.size() <= 64, "more than 64 hazard rules apply to one processor");
    for (size_t ruleIndex = 0; ruleIndex < rules_.size(); ++ruleIndex)
      if (rules_[ruleIndex]->isSticky) stickyRules_ |= uint64_t{1} << ruleIndex;
    ruleMasks_.reserve(function.getInstructions().size());
    for (const Instruction& instruction : function.getInstructions())
      ruleMasks_.push_back(computeRuleMasks(instruction));
  }

  /// Returns the events that a caller or callee may leave pending. A call or return takes longer than any hazard
  /// distance, so only sticky rules apply.
  State getInterproceduralState() const {
    State state;
    for (size_t ruleIndex = 0; ruleIndex < rules_.size(); ++ruleIndex)
      if (rules_[ruleIndex]->isSticky) state.push_back({.kind = uint8_t(ruleIndex), .sgprPairMask = UINT64_MAX});
    return state;
  }

  State getEntryState() const {
    if (function_.isCallable()) return getInterproceduralState();
    State state;
    for (size_t ruleIndex = 0; ruleIndex < rules_.size(); ++ruleIndex)
      if (rules_[ruleIndex]->startsAtEntry) state.push_back({.kind = uint8_t(ruleIndex)});
    return state;
  }

  void applyTransfer(State& state, uint32_t index, std::vector<Finding>* findings) {
    const RuleMasks& masks = ruleMasks_[index];
    // An instruction reads before it writes, so it can match both patterns of a sticky rule.
    startEvents(state, masks.first & stickyRules_, index);
    size_t keptCount = 0;
    for (PendingEvent event : state) {
      const bool wasReported = hasBit(masks.second, event.kind) && checkEvent(event, index, findings);
      if (!wasReported && !hasBit(masks.ends, event.kind) && advanceEvent(event, index)) state[keptCount++] = event;
    }
    state.resize(keptCount);
    startEvents(state, masks.first & ~stickyRules_, index);
    if (getInstruction(index).flow == ControlFlow::Call) state = getInterproceduralState();
    if (endsDsNopSequence(index))
      std::erase_if(state, [&](const PendingEvent& event) { return rules_[event.kind]->isSticky; });
    if (findings != nullptr) checkBoundary(state, index, *findings);
  }

 private:
  const Instruction& getInstruction(uint32_t index) const { return function_.getInstructions()[index]; }

  /// On gfx12, 4 consecutive ds_nop (8 in wave64) clear the record of the SGPRs that VALU has read.
  bool endsDsNopSequence(uint32_t index) const {
    const uint32_t count = function_.getTarget().waveSize / 8;
    return index + 1 >= count &&
           std::ranges::all_of(std::span(function_.getInstructions()).subspan(index + 1 - count, count),
                               isOp<isa::Op::ds_nop>);
  }

  void checkBoundary(const State& state, uint32_t index, std::vector<Finding>& findings) const {
    const bool isTailCall = getInstruction(index).flow == ControlFlow::TailCall;
    if (!isTailCall && (isKernel_ || !function_.reachesEpilogue(index))) return;
    uint64_t reportedRules = 0;
    for (const PendingEvent& event : state) {
      const Hazard& hazard = *rules_[event.kind];
      if (!mustExpireBeforeExit(hazard, isTailCall) || hasBit(reportedRules, event.kind)) continue;
      reportedRules |= uint64_t{1} << event.kind;
      const char* rule =
          hazard.continuation == RuleContinuation::Report ? hazard.rule : rules_[event.kind + 1]->rule;
      const std::string source = event.source == PendingEvent::kCaller
                                     ? "a callee"
                                     : function_.describeInstruction(getInstruction(event.source));
      findings.push_back(makeFinding(
          getInstruction(index), std::string(isTailCall ? "jumps to another function" : "ends the shader part") +
                                     " with an unresolved hazard from " + source + ": " + rule));
    }
  }

  RuleMasks computeRuleMasks(const Instruction& candidate) const {
    RuleMasks masks;
    for (size_t ruleIndex = 0; ruleIndex < rules_.size(); ++ruleIndex) {
      const Hazard& hazard = *rules_[ruleIndex];
      const uint64_t ruleBit = uint64_t{1} << ruleIndex;
      if (matchesPattern(hazard.first, candidate)) masks.first |= ruleBit;
      if (matchesPattern(hazard.second, candidate)) masks.second |= ruleBit;
      if (hazard.endedBy != nullptr && hazard.endedBy(candidate)) masks.ends |= ruleBit;
    }
    return masks;
  }

  PendingEvent makeEvent(unsigned ruleIndex, RegisterRange registers, uint32_t source) const {
    if (rules_[ruleIndex]->isSticky)
      return {.kind = uint8_t(ruleIndex), .source = source, .sgprPairMask = getSgprPairBit(registers)};
    return {.kind = uint8_t(ruleIndex),
            .isKeyedBySource = rules_[ruleIndex]->refineDistance != nullptr,
            .registers = registers,
            .source = source};
  }

  /// Inserts the events of the rules in `ruleMask`, and of the rule chains that instruction `index` has advanced.
  void startEvents(State& state, uint64_t ruleMask, uint32_t index) {
    for (; ruleMask != 0; ruleMask &= ruleMask - 1) startEvent(std::countr_zero(ruleMask), index);
    for (const PendingEvent& event : newEvents_) insertOrReplaceEvent(state, event);
    newEvents_.clear();
  }

  void startEvent(unsigned ruleIndex, uint32_t index) {
    const uint16_t roles = rules_[ruleIndex]->first.roles;
    if (roles == 0) return newEvents_.push_back(makeEvent(ruleIndex, {}, index));
    for (const RegisterAccess& access : getInstruction(index).accesses) {
      if (!access.hasRoles(roles)) continue;
      if (!tracksEachRegister(*rules_[ruleIndex])) {
        newEvents_.push_back(makeEvent(ruleIndex, access.registers, index));
        continue;
      }
      for (unsigned offset = 0; offset < access.registers.count; ++offset)
        newEvents_.push_back(makeEvent(ruleIndex, {access.registers.first + offset, 1}, index));
    }
  }

  /// Ages `event` by instruction `index`, and returns whether it is still pending.
  bool advanceEvent(PendingEvent& event, uint32_t index) const {
    const Hazard& hazard = *rules_[event.kind];
    const Instruction& current = getInstruction(index);
    if (hazard.endedByOverwrite && overwritesEventRegisters(event, index)) return false;
    if (hazard.unit == DistanceUnit::Unbounded) return true;
    event.age += hazard.unit == DistanceUnit::WaitStates ? getWaitStateCount(current) : (isValu(current) ? 1 : 0);
    if (hazard.unit == DistanceUnit::ValusOrTwoTranscendentals && isTranscendental(current)) ++event.secondAge;
    return event.age < hazard.distance && event.secondAge < 2;
  }

  bool overwritesEventRegisters(const PendingEvent& event, uint32_t index) const {
    const bool continuesChain = rules_[event.kind]->first.matches == nullptr;
    return (continuesChain || tracksEachRegister(*rules_[event.kind]) ||
            hasBit(ruleMasks_[index].first, event.kind)) &&
           getInstruction(index).hasAccess(role::kWrite, event.registers);
  }

  /// Returns whether instruction `index` violates the distance that `event` requires.
  bool checkEvent(const PendingEvent& event, uint32_t index, std::vector<Finding>* findings) {
    const Hazard& hazard = *rules_[event.kind];
    if (hazard.second.roles == 0) return checkAccess({}, event, index, findings);
    return std::ranges::any_of(getInstruction(index).accesses, [&](const RegisterAccess& access) {
      const bool overlapsEvent = hazard.isSticky ? (event.sgprPairMask & getSgprPairBit(access.registers)) != 0
                                                 : access.registers.overlaps(event.registers);
      return access.hasRoles(hazard.second.roles) && overlapsEvent && checkAccess(access, event, index, findings);
    });
  }

  bool checkAccess(const RegisterAccess& access, const PendingEvent& event, uint32_t index,
                   std::vector<Finding>* findings) {
    const Hazard& hazard = *rules_[event.kind];
    unsigned distance = hazard.unit == DistanceUnit::Unbounded ? 1 : hazard.distance;
    if (hazard.refineDistance != nullptr)
      distance = hazard.refineDistance(
          {getInstruction(event.source), getInstruction(index), event.registers, access, function_.getTarget()});
    if (event.age >= distance) return false;
    if (hazard.continuation == RuleContinuation::Report) {
      if (findings != nullptr) findings->push_back(makeHazardFinding(event, index, distance));
      return true;
    }
    PendingEvent next =
        makeEvent(event.kind + 1,
                  hazard.continuation == RuleContinuation::NextRule ? access.registers : event.registers, index);
    if (hazard.continuation == RuleContinuation::NextRuleSameAge) next.age = event.age;
    newEvents_.push_back(next);
    return false;
  }

  Finding makeHazardFinding(const PendingEvent& event, uint32_t index, unsigned distance) const {
    const Hazard& hazard = *rules_[event.kind];
    if (hazard.startsAtEntry) return makeFinding(getInstruction(index), hazard.rule);
    std::string description = "follows " + function_.describeInstruction(getInstruction(event.source));
    if (hazard.unit != DistanceUnit::Unbounded)
      description += " after " + std::to_string(event.age) + " of " + std::to_string(distance) +
                     (hazard.unit == DistanceUnit::WaitStates ? " wait states" : " vector instructions");
    return makeFinding(getInstruction(index), description + ": " + hazard.rule);
  }

  const Function& function_;
  const bool isKernel_;
  std::vector<const Hazard*> rules_;
  uint64_t stickyRules_ = 0;
  std::vector<RuleMasks> ruleMasks_;
  State newEvents_;
};

}  // namespace

void checkHazards(const Function& function, bool isKernel, std::vector<Finding>& findings) {
  HazardChecker checker(function, isKernel);
  solveDataflow(
      function, checker.getEntryState(), findings,
      [&](State& state, uint32_t index, std::vector<Finding>* out) { checker.applyTransfer(state, index, out); });
}

}  // namespace riptide::check
