// The ALU operations of Evergreen and Cayman.
#pragma once

#include <array>
#include <cstdint>

namespace riptide::sim::r600 {

struct Operation {
  /// The execution unit on Evergreen. Cayman has no scalar slot: it replicates Transcendental in three slots and
  /// Multiply in four.
  enum Unit : uint8_t { Any, Vector, Scalar, Transcendental, Multiply };
  enum Kind : uint8_t { Plain, Predicate, Kill, Barrier, Address, Dot, Cube, Lds };

  uint16_t code;  // The OP2 opcode, `kOp3` plus the OP3 opcode, or `kLds` plus the LDS opcode.
  uint8_t sourceCount;
  Unit unit;
  /// Computes the result. For an LDS operation, computes the new memory value from the old value and the data
  /// operands.
  uint32_t (*compute)(uint32_t, uint32_t, uint32_t);
  Kind kind = Plain;
};

inline constexpr uint16_t kOp3 = 0x800, kLds = 0x1000;
inline constexpr uint16_t kFma = kOp3 + 0x07;
/// An LDS opcode with this bit pushes the old value onto the output queue.
inline constexpr uint16_t kLdsReturnFlag = 0x20;

const Operation* findOperation(unsigned code);

/// Returns the access size in bytes of the LDS operation `code`, and whether the result is sign-extended.
std::pair<unsigned, bool> getLdsAccessWidth(unsigned code);

uint32_t sumProducts(std::array<uint32_t, 4> products);
std::array<uint32_t, 4> selectCubeFace(uint32_t x, uint32_t y, uint32_t z);
uint32_t clampToUnit(uint32_t bits);

}  // namespace riptide::sim::r600
