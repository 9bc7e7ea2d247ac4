// The properties of a kernel, read from its descriptor and metadata.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "target/target.h"

namespace riptide::sim {

/// The values that a kernel can request in user SGPRs, in register order.
enum class UserSgpr : uint8_t {
  PrivateSegmentBuffer,
  DispatchPtr,
  QueuePtr,
  KernargSegmentPtr,
  DispatchId,
  FlatScratchInit,
  PrivateSegmentSize,
};

/// The number of addressable registers of each class. `sgprCount` excludes VCC, FLAT_SCRATCH and XNACK_MASK.
struct RegisterCounts {
  uint16_t sgprCount = 0;
  uint16_t vgprCount = 0;
  uint16_t agprCount = 0;
};

struct KernelArgument {
  std::string kind;  // the metadata's .value_kind
  uint32_t offset = 0;
  uint32_t size = 0;

  bool isHidden() const { return kind.starts_with("hidden_"); }
};

struct Kernel {
  std::string name;
  uint64_t entryAddress = 0;
  uint8_t waveSize = 64;
  RegisterCounts registers;
  uint32_t ldsBytes = 0;
  uint32_t scratchBytes = 0;  // per lane
  uint32_t kernargBytes = 0;
  bool hasDynamicStack = false;
  uint32_t mode = 0;  // initial value of the MODE register

  uint8_t userSgprMask = 0;
  uint8_t userSgprCount = 0;
  uint8_t preloadDwordCount = 0;
  uint16_t preloadFirstDword = 0;
  bool hasWorkgroupId[3] = {};
  bool hasWorkgroupInfo = false;
  bool isScratchEnabled = false;
  uint8_t workitemIdDimensions = 1;

  bool hasMetadata = false;
  std::vector<KernelArgument> arguments;
  uint32_t maxWorkgroupSize = 1024;
  std::vector<std::string> printfFormats;  // amdhsa.printf, if the kernel takes the printf buffer

  bool hasArgument(std::string_view kind) const;
  bool hasUserSgpr(UserSgpr value) const { return userSgprMask >> unsigned(value) & 1; }
};

/// The three register values that .AMDGPU.config records for a function.
struct ShaderConfig {
  uint32_t rsrc1 = 0;
  uint32_t rsrc2 = 0;
  uint32_t scratchSize = 0;
};

/// Parses an .AMDGPU.config `section`. Returns one entry per function, in code order.
std::vector<ShaderConfig> readConfigs(std::span<const uint8_t> section);
/// Creates a Kernel from `config`. The object records neither the user SGPRs nor the wave size, so the caller
/// supplies them in `userSgprMask` and `target`.
Kernel createKernelFromConfig(const Target& target, const ShaderConfig& config, uint8_t userSgprMask);
/// Reads the HSA kernel descriptor at the start of `bytes`, whose load address is `address`.
Kernel readKernelDescriptor(const Target& target, std::span<const uint8_t> bytes, uint64_t address);
/// Reads the amd_kernel_code_t header that precedes the code of a Mesa kernel.
Kernel readKernelCodeHeader(const Target& target, std::span<const uint8_t> bytes, uint64_t address);
/// Parses the MessagePack metadata `note` and adds its properties to the matching `kernels`.
void readMetadata(std::string_view note, std::span<Kernel> kernels);

}  // namespace riptide::sim
