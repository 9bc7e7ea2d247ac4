// Opcodes and hardware limits of R600 to Cayman.
#pragma once

#include <cstdint>

#include "target/target.h"

namespace riptide::r600 {

enum class Opcode : uint8_t {
#define ALU(name, sources, old, code, slots) name,
#include "r600/opcodes.def"
};

/// Slots in which an operation may issue: the vector slot of its result channel, or the fifth, scalar (trans) slot.
enum class Slots : uint8_t {
  Any,
  Vector,
  Scalar,
  Alone,  // the only instruction in its bundle; ends the clause
  Lds,    // slot X
  // The remaining classes depend on the generation.
  Shift,
  ToInteger,
  Convert,
  Transcendental,  // replicated in three vector slots on Cayman
  Multiply,        // replicated in four vector slots on Cayman
};

struct OpcodeInfo {
  char name[20];
  uint8_t sourceCount;
  int16_t r600Code;
  int16_t evergreenCode;
  Slots slots;
};

inline constexpr OpcodeInfo kOpcodes[] = {
#define ALU(name, sources, old, code, slots) {#name, sources, old, code, Slots::slots},
#include "r600/opcodes.def"
};

constexpr const OpcodeInfo& getOpcodeInfo(Opcode op) { return kOpcodes[unsigned(op)]; }
constexpr bool setsPredicate(Opcode op) {
  using enum Opcode;
  return isOneOf<PRED_SETGT_UINT, PRED_SETGE_UINT, PRED_SETE, PRED_SETGT, PRED_SETGE, PRED_SETNE, PRED_SETE_INT,
                 PRED_SETGT_INT, PRED_SETGE_INT, PRED_SETNE_INT>(op);
}
constexpr bool isLds(Opcode op) { return getOpcodeInfo(op).slots == Slots::Lds; }
constexpr bool writesLdsQueue(Opcode op) { return isLds(op) && getOpcodeInfo(op).evergreenCode >= 0x20; }
/// Returns the variant of the LDS atomic `op` that returns the old value. An LDS row of opcodes.def defines both.
constexpr Opcode getReturningOpcode(Opcode op) {
  static_assert(areConsecutive({Opcode::LDS_ADD, Opcode::LDS_ADD_RET}));
  return Opcode(unsigned(op) + 1);
}
/// Returns whether `op` uses the OP3 encoding, which has no write-mask bit.
constexpr bool alwaysWritesResult(Opcode op) { return getOpcodeInfo(op).sourceCount == 3 && !isLds(op); }

/// Returns the hardware opcode of `op`, or a negative value if `target` does not support it.
inline int getEncoding(Opcode op, const Target& target) {
  if (op == Opcode::FMA && !target.hasFeature(Feature::VliwFma)) return -1;
  return target.hasFeature(Feature::EvergreenInsts) ? getOpcodeInfo(op).evergreenCode : getOpcodeInfo(op).r600Code;
}

/// Resolves the slot class of `op` on `target` to Any, Vector, Scalar or Alone.
inline Slots getAllowedSlots(Opcode op, const Target& target) {
  const Slots slots = getOpcodeInfo(op).slots;
  if (slots == Slots::Alone) return slots;
  if (target.hasFeature(Feature::CaymanInsts)) return Slots::Vector;
  switch (slots) {
    case Slots::Any: return slots;
    case Slots::Vector:
    case Slots::Lds: return Slots::Vector;
    case Slots::Shift: return target.hasFeature(Feature::R700Insts) ? Slots::Any : Slots::Scalar;
    case Slots::ToInteger: return target.hasFeature(Feature::EvergreenInsts) ? Slots::Vector : Slots::Scalar;
    default: return Slots::Scalar;
  }
}

/// Operations on a random access target (RAT).
enum class RatOp : uint8_t {
  StoreTyped = 1,
  StoreRaw = 2,
  CompareExchange = 4,
  Add = 7,
  Sub = 8,
  SMin = 10,
  UMin = 11,
  SMax = 12,
  UMax = 13,
  And = 14,
  Or = 15,
  Xor = 16,
  MaskOr = 17,  // clears the bits of channel W, and sets those of X
  Increment = 18,
  Decrement = 19,
  StoreDword = 20,  // Cayman's StoreRaw
};

/// The vertex buffers that a kernel fetches from.
namespace buffer {
inline constexpr uint8_t kGlobal = 1, kTables = 2, kParameters = 3;
}

/// Source selector codes other than GPRs.
namespace selector {
inline constexpr uint32_t kConstants = 128, kQueue = 221, kZero = 248, kOne = 249, kIntegerOne = 250,
                          kMinusOne = 251, kHalf = 252, kLiteral = 253, kPreviousVector = 254,
                          kPreviousScalar = 255;
}

inline constexpr unsigned kChannelCount = 4;
inline constexpr unsigned kScalarSlot = 4;
/// The driver reserves the last 4 of the 128 GPRs as clause temporaries.
inline constexpr unsigned kRegisterCount = 124;
inline constexpr unsigned kMaxBundleLiterals = 4;
/// Size limit of an ALU clause in 64-bit words. A word holds one instruction or two literals.
inline constexpr unsigned kMaxClauseWords = 128;
/// A clause locks two windows of the constant cache, each of two lines of 16 vectors.
inline constexpr unsigned kMaxClauseWindows = 2, kWindowDwords = 128;
inline constexpr unsigned kConstantBufferDwords = 4096 * 4;
inline constexpr unsigned kMaxStackEntries = 255;

inline unsigned getMaxFetchesPerClause(const Target& target) {
  return target.hasFeature(Feature::R700Insts) ? 16 : 8;
}

}  // namespace riptide::r600
