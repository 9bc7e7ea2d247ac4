// Decoded ALU clauses, validated against the hardware's constraints.
#pragma once

#include <optional>
#include <span>

#include "sim/r600/object.h"
#include "sim/r600/operations.h"

namespace riptide::sim::r600 {

inline constexpr unsigned kSlotCount = 5, kScalarSlot = 4;

struct Operand {
  enum class Kind : uint8_t { Register, Constant, Immediate, Previous, Queue };

  Kind kind = Kind::Immediate;
  uint8_t channel = 0;  // for Kind::Previous, the slot
  uint8_t buffer = 0;
  bool isRelative = false, isNegated = false, isAbsolute = false;
  uint32_t value = 0;  // register index, vector index in the constant buffer, or immediate bits
};

struct AluInst {
  const Operation* operation = nullptr;  // null in an empty slot
  std::array<Operand, 3> operands;
  Operand result;
  uint8_t bankSwizzle = 0;
  std::optional<bool> predicate;
  bool writesResult = false, clamps = false, updatesMask = false, updatesPredicate = false;

  std::span<const Operand> getSources() const { return {operands.data(), operation ? operation->sourceCount : 0U}; }
};

using Bundle = std::array<AluInst, kSlotCount>;

/// Decodes the clause that the control-flow instruction `control` starts. Throws Fault if the clause is invalid.
std::vector<Bundle> decodeAluClause(const Object& object, const EntryPoint& entry, uint64_t control);

/// Returns the 64-bit word at `index` in the code of `entry`. Throws Fault if `index` is out of range.
uint64_t readCodeWord(const Object& object, const EntryPoint& entry, uint32_t index);

/// Throws an InvalidCode fault with `message` if `condition` is false.
void checkConstraint(bool condition, const char* message);

}  // namespace riptide::sim::r600
