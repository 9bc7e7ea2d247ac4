// Hazard rules: pairs of instructions for which the hardware has no interlock.
#pragma once

#include <span>

#include "check/function.h"

namespace riptide::check {

using Predicate = bool (*)(const Instruction&);

/// Matches one instruction of the pair, and the register accesses that must overlap. If `roles` is 0, registers are
/// ignored.
struct InstructionPattern {
  Predicate matches = nullptr;
  uint16_t roles = 0;
};

/// Unit in which the distance between the two instructions is measured.
enum class DistanceUnit : uint8_t {
  WaitStates,
  Valus,
  ValusOrTwoTranscendentals,
  Unbounded,  // the hazard persists until an instruction resolves it
};

struct HazardMatch {
  const Instruction& first;
  const Instruction& second;
  RegisterRange registers;  // accessed by `first`
  RegisterAccess access;    // the overlapping access of `second`
  const Target& target;
};

/// A hazard of three or four instructions is a chain of rules. A match of one rule's second pattern is not
/// reported, but starts an event of the next rule.
enum class RuleContinuation : uint8_t {
  Report,
  NextRule,               // tracks the second instruction's registers
  NextRuleSameRegisters,  // tracks the first instruction's registers
  NextRuleSameAge,        // also keeps the event's age
};

/// Control transfers to separately compiled code before which a hazard must be resolved.
enum class Boundary : uint8_t { None, Epilogue, EpilogueOrTailCall };

struct Hazard {
  const char* rule;
  bool (*appliesTo)(const Target&);
  InstructionPattern first;  // empty in a rule that continues a chain
  InstructionPattern second;
  uint8_t distance = 0;                                      // minimum required distance
  unsigned (*refineDistance)(const HazardMatch&) = nullptr;  // exact distance, at most `distance`
  DistanceUnit unit = DistanceUnit::WaitStates;
  Predicate endedBy = nullptr;
  RuleContinuation continuation = RuleContinuation::Report;
  bool endedByOverwrite = false;  // with DistanceUnit::Unbounded: any write ends it, per register
  /// Registers are tracked in aligned pairs, and a caller or callee may have matched `first` for any pair.
  bool isSticky = false;
  bool startsAtEntry = false;  // the kernel or shader entry acts as the first instruction
  Boundary boundary = Boundary::None;
};

std::span<const Hazard> getGcnHazards();
std::span<const Hazard> getMatrixHazards();
std::span<const Hazard> getRdnaHazards();

}  // namespace riptide::check
