// Instruction predicates and combinators for the hazard tables.
#pragma once

#include "check/hazard.h"

namespace riptide::check {

template <Predicate... kAll>
bool allOf(const Instruction& inst) {
  return (kAll(inst) && ...);
}
template <Predicate... kAny>
bool anyOf(const Instruction& inst) {
  return (kAny(inst) || ...);
}
template <Predicate kPredicate>
bool noneOf(const Instruction& inst) {
  return !kPredicate(inst);
}
template <isa::Op... kOps>
bool isOp(const Instruction& inst) {
  return ((inst.getOpcode() == kOps) || ...);
}
template <isa::Format kFormat>
bool hasFormat(const Instruction& inst) {
  return inst.getFormat() == kFormat;
}
template <uint64_t kTraits>
bool hasTrait(const Instruction& inst) {
  return inst.getOpInfo().hasTrait(kTraits);
}
template <uint16_t kRoles>
bool hasAccessRoles(const Instruction& inst) {
  return inst.hasAccess(kRoles);
}

inline bool isAnyInstruction(const Instruction& /*instruction*/) { return true; }
inline bool isSalu(const Instruction& inst) { return isa::isScalarAlu(inst.getFormat()); }
inline bool isSmem(const Instruction& inst) { return inst.getFormat() == isa::Format::Smem; }
inline bool isValu(const Instruction& inst) { return isa::isVectorAlu(inst.getFormat()); }
inline bool isVmem(const Instruction& inst) { return isa::isVectorMemory(inst.getFormat()); }
inline bool isDs(const Instruction& inst) { return inst.getFormat() == isa::Format::Ds; }
inline bool isExport(const Instruction& inst) { return inst.getFormat() == isa::Format::Export; }
inline bool isVmemOrDs(const Instruction& inst) { return isVmem(inst) || isDs(inst); }
inline bool isLoadToLds(const Instruction& inst) {
  return isVmem(inst) && inst.getOpInfo().hasTrait(isa::trait::kLoad) &&
         (inst.getOpInfo().hasTrait(isa::trait::kToLds) || inst.hasFlag(isa::flag::kLds));
}
inline bool isTranscendental(const Instruction& inst) { return inst.getOpInfo().hasTrait(isa::trait::kTrans); }
inline bool isPermlane(const Instruction& inst) {
  return isValu(inst) && inst.getOpInfo().src[0].banks == isa::bank::kVgpr &&
         isa::getOpName(inst.getOpcode()).starts_with("v_permlane");
}

template <Feature kFeature>
bool hasFeature(const Target& target) {
  return target.hasFeature(kFeature);
}
template <Generation kOldest, Generation kNewest = kOldest>
bool isGeneration(const Target& target) {
  return target.generation >= kOldest && target.generation <= kNewest;
}

constexpr InstructionPattern matchRead(Predicate predicate, uint16_t roles = 0) {
  return {predicate, uint16_t(roles | role::kRead)};
}
constexpr InstructionPattern matchWrite(Predicate predicate, uint16_t roles = 0) {
  return {predicate, uint16_t(roles | role::kWrite)};
}
constexpr InstructionPattern matchAccess(Predicate predicate, uint16_t roles) { return {predicate, roles}; }
constexpr InstructionPattern matchInst(Predicate predicate) { return {predicate, 0}; }

/// Returns a rule whose hazard persists until an instruction matches `endedBy`.
constexpr Hazard makeUnboundedRule(const char* rule, bool (*appliesTo)(const Target&), InstructionPattern first,
                                   InstructionPattern second, Predicate endedBy,
                                   RuleContinuation continuation = RuleContinuation::Report) {
  return {rule, appliesTo, first, second, 0, nullptr, DistanceUnit::Unbounded, endedBy, continuation};
}

constexpr Hazard resolveBeforeBoundary(Hazard hazard, Boundary boundary = Boundary::EpilogueOrTailCall) {
  hazard.boundary = boundary;
  return hazard;
}

/// Returns a rule whose hazard persists from the kernel or shader entry until an instruction matches `endedBy`.
constexpr Hazard makeEntryRule(const char* rule, bool (*appliesTo)(const Target&), InstructionPattern second,
                               Predicate endedBy, RuleContinuation continuation = RuleContinuation::Report) {
  Hazard hazard = makeUnboundedRule(rule, appliesTo, {}, second, endedBy, continuation);
  hazard.startsAtEntry = true;
  return hazard;
}

}  // namespace riptide::check
