// Legality checks for the operands and fields of an instruction on a target.
#pragma once

#include <cstdint>
#include <string>

#include "isa/inst.h"
#include "isa/offsets.h"

namespace riptide::isa {

/// Returns an error message if `inst` is illegal on `target`, or null. A DualX is checked with the following DualY.
const char* verifyInst(const Inst& inst, const Target& target);

/// Returns the message of `verifyInst` with the offending operand and values, or an empty string if `inst` is
/// legal. It repeats the checks, so call it only to report an error.
[[gnu::cold]] std::string describeError(const Inst& inst, const Target& target);

/// Runs the checks of `verifyInst`, except those that the encoder makes while packing the fields.
const char* checkOperandRules(const Inst& inst, const Target& target);

/// Returns true if `control` is a valid dpp_ctrl value on `target`.
bool isValidDppControl(uint32_t control, const Target& target);
bool isValidExportTarget(uint32_t exportTarget, const Target& target);
/// Returns true if `hint` is a defined value of the gfx12 `th` field. For an atomic, bit 0 selects the returning
/// form.
constexpr bool isValidTemporalHint(uint32_t hint, bool isAtomic, bool isStore) {
  return isAtomic ? (hint & 5) != 5 : isStore || hint != 7;
}

/// Returns true for atomics that have only a returning form. gfx12 also has non-returning forms of both `csub`
/// operations.
constexpr bool isReturnOnlyAtomic(Op op) {
  return op == Op::buffer_atomic_csub_u32 || op == Op::global_atomic_csub_u32 ||
         op == Op::global_atomic_ordered_add_b64;
}

/// Returns the maximum number of distinct SGPRs and literals that `op` may read, including lane masks and implicit
/// VCC or M0.
inline unsigned getConstantBusLimit(Op op, const Target& target) {
  const bool isWideShift = op == Op::v_lshlrev_b64 || op == Op::v_lshrrev_b64 || op == Op::v_ashrrev_i64;
  return target.isAtLeast(Generation::Gfx10) && !isWideShift ? 2 : 1;
}

}  // namespace riptide::isa
