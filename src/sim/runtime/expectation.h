// Compares typed buffers with their expected contents, and formats their elements.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace riptide::sim {

struct ElementType {
  enum class Kind : uint8_t { Unsigned, Signed, Float };

  std::string_view name;
  Kind kind;
  unsigned byteCount;
};

/// Returns the type called `name`: one of `u8` to `u64`, `i8` to `i64` and `f16` to `f64`.
std::optional<ElementType> findElementType(std::string_view name);

struct Expectation {
  ElementType type;
  std::vector<uint8_t> bytes;
  double ulpTolerance = 0;
  double absoluteTolerance = 0;
  bool skipsVec3Padding = false;
};

/// Returns a description of the first element of `buffer` that is out of tolerance, if any. `buffer` must be at
/// least as long as `expectation.bytes`.
std::optional<std::string> findMismatch(const Expectation& expectation, std::span<const uint8_t> buffer);

std::string formatElement(ElementType type, std::span<const uint8_t> buffer, size_t index);

}  // namespace riptide::sim
