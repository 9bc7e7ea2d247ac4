// The parameters of a kernel dispatch, and their limits.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace riptide::sim {

struct Grid {
  std::array<uint32_t, 3> size{1, 1, 1};  // in work-items
  std::array<uint32_t, 3> workgroupSize{1, 1, 1};
  std::array<uint64_t, 3> offset{};
  unsigned dimensionCount = 3;
};

/// The default value of HIP's hipLimitStackSize, in bytes per lane.
inline constexpr uint32_t kDefaultStackLimit = 1024;
inline constexpr uint32_t kMaxScratchBytes = 256 << 10;

struct Dispatch {
  Grid grid;
  /// The explicit arguments in kernarg segment layout.
  std::vector<uint8_t> arguments;
  /// Size of the dynamic LDS, which follows the kernel's static LDS.
  uint32_t dynamicLdsBytes = 0;
  /// Number of work-groups to skip at the start and at the end of each axis.
  std::array<uint32_t, 3> leadingSkippedGroups{}, trailingSkippedGroups{};
  /// The private segment size of a kernel with a dynamic stack is the maximum of `stackLimit` and its fixed size,
  /// as in the ROCm runtime.
  uint32_t stackLimit = kDefaultStackLimit;
};

inline constexpr uint32_t kMaxKernargBytes = 1 << 20;
/// The stack limit that `diff` uses, since the application's limit is unknown.
inline constexpr uint32_t kDynamicStackBytes = 64 << 10;

}  // namespace riptide::sim
