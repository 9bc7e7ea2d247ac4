// Operand reads and result writes, shared by all instruction handlers.
#pragma once

#include <bit>
#include <cstdint>

#include "sim/exec/wave.h"
#include "support/enum_set.h"

namespace riptide::sim {

/// The type of an operand, which determines the value of an inline constant, the modifiers and denormal handling.
enum class ValueType : uint8_t {
  None,
  Mask,  // one bit per lane
  I16,
  F16,
  I32,
  F32,
  F16Pair,
  Bf16Pair,
  U64,
  I64,
  F64,
};

constexpr bool is16Bit(ValueType type) { return type == ValueType::I16 || type == ValueType::F16; }
constexpr bool is64Bit(ValueType type) { return isOneOf<ValueType::U64, ValueType::I64, ValueType::F64>(type); }
constexpr bool isFloat(ValueType type) {
  return type == ValueType::F16 || type == ValueType::F32 || type == ValueType::F64;
}
constexpr bool isVectorRegister(isa::Operand operand) { return operand.isVgpr() || operand.isAgpr(); }

inline bool hasOcpFp8(const Target& target) {
  return target.isAtLeast(Generation::Gfx12) || target.hasFeature(Feature::Gfx950Insts);
}

/// Returns the value of a scalar register, a register pair or a constant, read as `type`.
uint64_t readScalar(const Wave& wave, const isa::Inst& inst, isa::Operand operand, ValueType type);

/// Returns `operand` as an unsigned integer of its own width, or 0 if it is absent.
inline uint64_t readScalar(const Wave& wave, const isa::Inst& inst, isa::Operand operand) {
  return operand.isPresent()
             ? readScalar(wave, inst, operand, operand.dwordCount > 1 ? ValueType::U64 : ValueType::I32)
             : 0;
}

/// Returns dword `dword` of `operand` for every lane. Scalar operands are broadcast.
Lanes readLanes(Wave& wave, const isa::Inst& inst, isa::Operand operand, unsigned dword = 0);

/// Copies the lanes in `mask` from `source` to `destination`.
void writeLanes(Lanes& destination, const Lanes& source, uint64_t mask);

/// Returns `operand` advanced by `registerOffset` registers. Throws Fault if the result exceeds the wave's
/// allocation.
isa::Operand offsetRegister(const Wave& wave, isa::Operand operand, uint32_t registerOffset);

/// Permutes `source` into `permuted` according to the DPP control of `inst`. Returns the mask of write-enabled
/// lanes.
uint64_t permuteForDpp(const Wave& wave, const isa::Inst& inst, const uint32_t* source, Lanes& permuted);

template <typename Visit>
void forEachLane(uint64_t mask, Visit visit) {
  for (; mask; mask &= mask - 1) visit(unsigned(std::countr_zero(mask)));
}

}  // namespace riptide::sim
