// Runs one case of a launch file. The object has no argument metadata, so each argument is naturally aligned.
#include "sim/r600/launch.h"

#include "sim/r600/wave.h"
#include "sim/support/bytes.h"
#include "sim/support/fault.h"

namespace riptide::sim::r600 {
namespace {

using Kind = LaunchArgument::Kind;

/// Memory is accessed in whole dwords, so buffers are padded. A change to the padding is a fault.
constexpr unsigned kBufferAlignment = 16;
constexpr uint8_t kPaddingByte = 0xa5;
constexpr uint64_t kBufferGapBytes = 1 << 20, kAddressLimit = 1U << 31;

}  // namespace

uint64_t runLaunch(const Object& object, Launch& launch, uint64_t maxInstCount) {
  const EntryPoint* entry = object.findEntryPoint(launch.kernelName);
  if (entry == nullptr || entry->isGraphics)
    throw Error("the code object has no kernel '" + launch.kernelName + "'");
  Memory memory;
  std::vector<uint8_t> arguments;
  std::vector<std::pair<std::vector<uint8_t>*, const Region*>> buffers;
  // Mesa's global memory pool starts at address 0. The first buffer does too, unless it would alias a null
  // argument.
  const bool hasNull = std::ranges::count(launch.arguments, Kind::Null, &LaunchArgument::kind) != 0;
  uint64_t nextAddress = hasNull ? kBufferGapBytes : 0,
           ldsBytes = uint64_t{entry->ldsBytes} + launch.dynamicLdsBytes;
  for (LaunchArgument& argument : launch.arguments) {
    std::vector<uint8_t> bytes(4);
    if (argument.kind == Kind::Value) bytes = argument.bytes;
    if (argument.kind == Kind::Local) {
      writeValueAt(bytes, 0, roundUp(ldsBytes, kBufferAlignment), 4);
      ldsBytes = roundUp(ldsBytes, kBufferAlignment) + argument.localBytes;
    }
    if (argument.kind == Kind::Buffer) {
      Region region{"argument " + std::to_string(&argument - launch.arguments.data()), nextAddress, argument.bytes};
      region.bytes.resize(roundUp(region.bytes.size(), kBufferAlignment), kPaddingByte);
      writeValueAt(bytes, 0, nextAddress, 4);
      nextAddress += roundUp(region.bytes.size(), kBufferGapBytes) + kBufferGapBytes;
      buffers.emplace_back(&argument.bytes, &memory.mapRegion(std::move(region)));
    }
    arguments.resize(roundUp(arguments.size(), std::bit_ceil(bytes.size())));
    arguments.insert(arguments.end(), bytes.begin(), bytes.end());
  }
  if (ldsBytes > kMaxLdsBytes || nextAddress > kAddressLimit)
    throw Error("the launch requires " + std::to_string(ldsBytes) + " bytes of LDS and " +
                std::to_string(nextAddress) + " bytes of global address space, and the limits are " +
                std::to_string(kMaxLdsBytes) + " and " + std::to_string(kAddressLimit));

  Machine machine{object, *entry, memory, maxInstCount};
  machine.lds.assign(ldsBytes, kPaddingByte);
  runKernel(machine, launch.grid, arguments);
  for (const auto& [bytes, region] : buffers) {
    const auto end = region->bytes.begin() + std::ptrdiff_t(bytes->size());
    if (std::any_of(end, region->bytes.end(), [](uint8_t byte) { return byte != kPaddingByte; }))
      throw Fault(Fault::Kind::OutOfBounds, "the kernel wrote past the end of " + region->name);
    bytes->assign(region->bytes.begin(), end);
  }
  return machine.executedInstCount;
}

}  // namespace riptide::sim::r600
