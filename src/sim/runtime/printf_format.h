// Formats the arguments of a device's printf call.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace riptide::sim {

/// Reads the arguments of one call in order. Throws Fault when they are exhausted.
class PrintfArguments {
 public:
  /// HIP pads each argument to a multiple of 8 bytes. OpenCL has `sizes`, from the metadata.
  explicit PrintfArguments(std::span<const uint8_t> bytes, std::optional<std::span<const uint32_t>> sizes = {})
      : bytes_(bytes), sizes_(sizes) {}

  std::span<const uint8_t> consumeValue() { return consumeBytes(8); }
  std::string consumeString();

 private:
  std::span<const uint8_t> consumeBytes(size_t defaultSize);

  std::span<const uint8_t> bytes_;
  std::optional<std::span<const uint32_t>> sizes_;
};

/// Returns `format` with `arguments` substituted. Supports C conversions and OpenCL vector specifiers, and throws
/// Fault for any other.
std::string formatPrintf(std::string_view format, PrintfArguments& arguments);

}  // namespace riptide::sim
