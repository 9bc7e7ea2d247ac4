// Implements riptide_run. The simulator operates on copies of the caller's buffers.
#include <algorithm>
#include <cstring>

#include "api/c/fork_lock.h"
#include "api/result.h"
#include "sim/r600/launch.h"
#include "sim/support/fault.h"

namespace riptide::api {
namespace {

/// The default `max_steps`. A larger limit admits longer kernels, and takes longer to report an infinite loop.
constexpr uint64_t kDefaultInstructionLimit = 500'000'000;
/// Each argument is copied, so this bounds the memory that an invalid `size` can allocate.
constexpr size_t kMaxArgumentBytes = 1 << 30;

std::span<uint8_t> getBytes(const riptide_argument& argument) {
  return {static_cast<uint8_t*>(argument.data), argument.size};
}

sim::LaunchArgument convertArgument(const riptide_argument& argument, size_t index) {
  using enum sim::LaunchArgument::Kind;
  const auto makeError = [&](const std::string& reason) {
    return Error("argument " + std::to_string(index) + reason);
  };
  if (argument.size > kMaxArgumentBytes)
    throw makeError(" has more than 1 GiB: `size` is " + std::to_string(argument.size));
  if (argument.kind == RIPTIDE_LOCAL) return {.kind = Local, .localBytes = uint32_t(argument.size)};
  if (argument.kind != RIPTIDE_VALUE && argument.kind != RIPTIDE_BUFFER)
    throw makeError(" has an invalid `kind`: " + std::to_string(unsigned(argument.kind)));
  if (!argument.data && argument.kind == RIPTIDE_BUFFER) return {Null};
  if (!argument.data && argument.size != 0) throw makeError(" has a nonzero `size`, but `data` is null");
  return {argument.kind == RIPTIDE_VALUE ? Value : Buffer, {getBytes(argument).begin(), getBytes(argument).end()}};
}

sim::Launch convertLaunch(const riptide_launch& source) {
  if (!source.kernel) throw Error("`launch->kernel` is null");
  if (!source.arguments && source.argument_count != 0)
    throw Error("`launch->arguments` is null, but `argument_count` is " + std::to_string(source.argument_count));
  if (source.global_size[0] == 0 || source.local_size[0] == 0)
    throw Error("`global_size[0]` and `local_size[0]` must be nonzero, but are " +
                std::to_string(source.global_size[0]) + " and " + std::to_string(source.local_size[0]));
  sim::Launch launch = {.kernelName = source.kernel, .dynamicLdsBytes = source.dynamic_lds_bytes};
  launch.grid.dimensionCount = source.global_size[2] != 0 ? 3 : source.global_size[1] != 0 ? 2 : 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    launch.grid.size[axis] = std::max(source.global_size[axis], 1U);
    launch.grid.workgroupSize[axis] = std::max(source.local_size[axis], 1U);
  }
  for (size_t i = 0; i < source.argument_count; ++i)
    launch.arguments.push_back(convertArgument(source.arguments[i], i));
  return launch;
}

bool doBuffersOverlap(const riptide_argument& a, const riptide_argument& b) {
  const auto getStartAddress = [](const riptide_argument& argument) {
    return reinterpret_cast<uintptr_t>(argument.data);
  };
  return a.kind == RIPTIDE_BUFFER && b.kind == RIPTIDE_BUFFER && a.data && b.data &&
         std::max(getStartAddress(a), getStartAddress(b)) <
             std::min(getStartAddress(a) + a.size, getStartAddress(b) + b.size);
}

/// Writes back only the modified buffers, so unmodified `arguments` may point to read-only memory.
void copyModifiedBuffers(const sim::Launch& launch, std::span<const riptide_argument> arguments) {
  std::vector<size_t> modifiedIndices;
  for (size_t i = 0; i < arguments.size(); ++i)
    if (launch.arguments[i].kind == sim::LaunchArgument::Kind::Buffer &&
        !std::ranges::equal(launch.arguments[i].bytes, getBytes(arguments[i])))
      modifiedIndices.push_back(i);
  for (const size_t i : modifiedIndices)
    for (size_t other = 0; other < arguments.size(); ++other)
      if (other != i && doBuffersOverlap(arguments[i], arguments[other]))
        throw Unsupported("the kernel wrote to argument " + std::to_string(i) + ", which overlaps argument " +
                          std::to_string(other) + "; the simulator does not support aliased buffers");
  for (const size_t i : modifiedIndices)
    std::ranges::copy(launch.arguments[i].bytes, getBytes(arguments[i]).begin());
}

ResultData simulateLaunch(std::string_view code, const riptide_launch& userLaunch) {
  sim::Launch launch = convertLaunch(userLaunch);
  const uint64_t instructionLimit = userLaunch.max_steps != 0 ? userLaunch.max_steps : kDefaultInstructionLimit;
  try {
    if (sim::r600::isR600Object(code))
      sim::r600::runLaunch(sim::r600::loadObject(code), launch, instructionLimit);
    else
      sim::runLaunch(sim::loadCodeObject(code), launch, instructionLimit);
  } catch (const sim::Fault& fault) {
    return {fault.getKind() == sim::Fault::Kind::Unsupported ? RIPTIDE_UNSUPPORTED : RIPTIDE_FAULT, fault.what()};
  }
  copyModifiedBuffers(launch, {userLaunch.arguments, userLaunch.argument_count});
  return {};
}

}  // namespace
}  // namespace riptide::api

using namespace riptide;

riptide_result* riptide_run(const void* code, size_t size, const riptide_launch* launch) {
  return api::runApiCall([&] {
    if (!code || !launch) throw Error("`code` and `launch` must not be null");
    const auto lock = api::acquireForkLock();
    return api::simulateLaunch({static_cast<const char*>(code), size}, *launch);
  });
}
