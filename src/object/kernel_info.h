// The kernel properties that a runtime needs for a dispatch: arguments and work-group limits.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace riptide::object {

/// One entry of `.args`. The string views refer to literals with HSA metadata values. Empty strings are omitted
/// from the metadata.
struct KernelArgument {
  uint32_t offset = 0;
  uint32_t size = 0;
  uint32_t pointeeAlignment = 0;
  std::string_view valueKind;
  std::string_view addressSpace;
  std::string_view access;
  std::string_view actualAccess;
  std::string name;
  std::string typeName;
  bool isConst = false;
  bool isRestrict = false;
  bool isVolatile = false;
  bool isPipe = false;
};

/// The location of the hidden arguments, and the optional ones (which need runtime set-up) that the kernel may
/// read.
struct HiddenArguments {
  uint32_t offset = 0;
  uint32_t byteCount = 0;  // 0 if the kernel has no hidden arguments
  bool hostcallBuffer = false;
  bool multigridSync = false;
  bool heap = false;
  bool defaultQueue = false;
  bool completionAction = false;
  bool queuePtr = false;
};

using Extent = std::array<uint32_t, 3>;

/// Launch bounds from function attributes. They apply to all functions, not only kernels.
struct WorkgroupLimits {
  uint32_t minSize = 1;
  uint32_t maxSize = 1024;
  uint32_t minWavesPerSimd = 0;  // 0 if unspecified
  uint32_t maxWavesPerSimd = 0;
  std::optional<Extent> requiredSize;
  bool uniform = false;         // the grid size is a multiple of the work-group size
  bool forwardProgress = true;  // from gfx10: the hardware scheduler guarantees forward progress
};

struct KernelInfo {
  std::vector<KernelArgument> arguments;
  HiddenArguments hidden;
  uint32_t kernargBytes = 0;
  uint32_t kernargAlignment = 4;
  std::optional<Extent> workgroupSizeHint;
  Extent maxWorkgroups = {};  // 0 if unlimited
  std::string vectorTypeHint;
  std::string enqueueSymbol;
  std::string_view kind;  // "init" or "fini" for the kernels that run constructors and destructors
};

}  // namespace riptide::object
