// The kind, size and extension of a memory access, parsed from the instruction's mnemonic.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace riptide::sim {

struct MemoryAccess {
  enum class Kind : uint8_t { Load, Store, Atomic };
  enum class Part : uint8_t { Whole, LowHalf, HighHalf };  // of the data register
  /// Returns the new memory value, given the `old` value and one or two data operands.
  using AtomicFunction = uint64_t (*)(uint64_t old, uint64_t data, uint64_t second);

  Kind kind = Kind::Load;
  Part part = Part::Whole;
  uint8_t byteCount = 0;
  bool isSigned = false;
  AtomicFunction applyAtomic = nullptr;
};

/// Parses `name`, a mnemonic without its address-space prefix, such as `load_d16_hi_i8`, `store_b64` or
/// `atomic_min_u32`.
std::optional<MemoryAccess> parseMemoryAccess(std::string_view name);

}  // namespace riptide::sim
