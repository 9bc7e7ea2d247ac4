// An instruction with the registers that it reads and writes and the role of each, for the timing model and the
// static checker.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "isa/inst.h"

namespace riptide::sim {

/// Bits of RegisterAccess::roles.
namespace role {
inline constexpr uint16_t kRead = 1 << 0;
inline constexpr uint16_t kWrite = 1 << 1;
inline constexpr uint16_t kExplicit = 1 << 2;  // an explicit operand
inline constexpr uint16_t kSrc0 = 1 << 3;
inline constexpr uint16_t kSrc1 = 1 << 4;
inline constexpr uint16_t kAddend = 1 << 5;  // src2, or a destination that accumulates
inline constexpr uint16_t kMask = 1 << 6;    // a lane mask

inline constexpr uint16_t kScalar = 1 << 7;
inline constexpr uint16_t kSgprOrVcc = 1 << 8;
inline constexpr uint16_t kSgpr = 1 << 9;
inline constexpr uint16_t kVcc = 1 << 10;
inline constexpr uint16_t kExec = 1 << 11;
inline constexpr uint16_t kM0 = 1 << 12;
inline constexpr uint16_t kVector = 1 << 13;
inline constexpr uint16_t kAgpr = 1 << 14;
inline constexpr uint16_t kHwReg = 1 << 15;
}  // namespace role

/// Consecutive registers. Hardware registers (hwreg) are the pseudo-registers from `kHwReg0`.
struct RegisterRange {
  PhysicalRegister first;
  uint16_t count = 0;

  PhysicalRegister end() const { return first + count; }
  bool overlaps(RegisterRange other) const {
    return first < other.end() && other.first < end() && count != 0 && other.count != 0;
  }
  friend auto operator<=>(RegisterRange, RegisterRange) = default;
};

inline constexpr PhysicalRegister kHwReg0 = reg::kPseudo0;
inline constexpr RegisterRange kAllRegisters{reg::kSgpr0, kHwReg0.getNumber()};

std::string formatRegisters(RegisterRange registers);

struct RegisterAccess {
  RegisterRange registers;
  uint16_t roles = 0;

  bool hasRoles(uint16_t requiredRoles) const { return (roles & requiredRoles) == requiredRoles; }
};

enum class ControlFlow : uint8_t { Next, Branch, Jump, Call, TailCall, Return, End };

struct Instruction {
  uint64_t address = 0;
  const isa::Inst* inst = nullptr;  // in a VOPD pair, `inst[1]` is the Y component
  const Target* target = nullptr;
  std::span<const RegisterAccess> accesses;
  ControlFlow flow = ControlFlow::Next;

  isa::Op getOpcode() const { return inst->op; }
  const isa::OpInfo& getOpInfo() const { return isa::getOpInfo(inst->op); }
  isa::Format getFormat() const { return getOpInfo().format; }
  bool hasFlag(uint32_t flagMask) const { return (inst->fields.flags & flagMask) != 0; }
  /// Returns whether some access has all of `roles` and overlaps `registers`.
  bool hasAccess(uint16_t roles, RegisterRange registers = kAllRegisters) const;
  std::string toString() const;
};

void appendAccesses(std::vector<RegisterAccess>& accesses, const isa::Inst& inst, const Target& target);

}  // namespace riptide::sim
