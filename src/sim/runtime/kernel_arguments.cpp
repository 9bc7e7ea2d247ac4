// Emulates the argument setup of the HSA runtime and of Mesa.
#include "sim/runtime/kernel_arguments.h"

#include <algorithm>

#include "sim/support/address_map.h"

namespace riptide::sim {
namespace {

/// Padding after the kernarg segment, because scalar loads of the last arguments may be widened to a power of two.
constexpr uint32_t kKernargPaddingBytes = 64;

struct HiddenArgument {
  std::string_view kind;
  uint32_t offset, size;  // within the implicit-argument block of code object versions 5 and 6
  uint64_t (*getValue)(const Dispatch&, unsigned axis);
  bool isPerAxis = false;  // If true, there are three arguments, with the kind suffixes x, y and z.
};

template <unsigned kIndex>
uint64_t getServiceAddress(const Dispatch& /*dispatch*/, unsigned /*axis*/) {
  return kServicesAddress + (uint64_t{kIndex} << 36);
}

constexpr HiddenArgument kHiddenArguments[] = {
    {"hidden_block_count_", 0, 4,
     [](const Dispatch& dispatch, unsigned axis) -> uint64_t {
       return dispatch.grid.size[axis] / dispatch.grid.workgroupSize[axis];
     },
     true},
    {"hidden_group_size_", 12, 2,
     [](const Dispatch& dispatch, unsigned axis) -> uint64_t { return dispatch.grid.workgroupSize[axis]; }, true},
    {"hidden_remainder_", 18, 2,
     [](const Dispatch& dispatch, unsigned axis) -> uint64_t {
       return dispatch.grid.size[axis] % dispatch.grid.workgroupSize[axis];
     },
     true},
    {"hidden_global_offset_", 40, 8,
     [](const Dispatch& dispatch, unsigned axis) { return dispatch.grid.offset[axis]; }, true},
    {"hidden_grid_dims", 64, 2,
     [](const Dispatch& dispatch, unsigned) -> uint64_t { return dispatch.grid.dimensionCount; }},
    {"hidden_printf_buffer", 72, 8, [](const Dispatch&, unsigned) { return kPrintfBufferAddress; }},
    {"hidden_hostcall_buffer", 80, 8, [](const Dispatch&, unsigned) { return kHostcallBufferAddress; }},
    {"hidden_multigrid_sync_arg", 88, 8, getServiceAddress<2>},
    {"hidden_heap_v1", 96, 8, getServiceAddress<3>},
    {"hidden_default_queue", 104, 8, getServiceAddress<4>},
    {"hidden_completion_action", 112, 8, getServiceAddress<5>},
    {"hidden_dynamic_lds_size", 120, 4,
     [](const Dispatch& dispatch, unsigned) -> uint64_t { return dispatch.dynamicLdsBytes; }},
    {"hidden_private_base", 192, 4, [](const Dispatch&, unsigned) -> uint64_t { return kPrivateAperture; }},
    {"hidden_shared_base", 196, 4, [](const Dispatch&, unsigned) -> uint64_t { return kSharedAperture; }},
    {"hidden_queue_ptr", 200, 8, [](const Dispatch&, unsigned) { return kQueueAddress; }},
};

/// Writes the hidden arguments that the metadata of `kernel` lists into `segment`. Like the runtime, writes no
/// others.
void writeHiddenArguments(const Kernel& kernel, const Dispatch& dispatch, std::span<uint8_t> segment) {
  for (const KernelArgument& argument : kernel.arguments) {
    for (const HiddenArgument& hidden : kHiddenArguments) {
      if (!argument.kind.starts_with(hidden.kind)) continue;
      const unsigned axis = hidden.isPerAxis ? unsigned(argument.kind.back() - 'x') % 3 : 0;
      writeValueAt(segment, argument.offset, hidden.getValue(dispatch, axis), argument.size);
    }
  }
}

/// Writes Mesa's hidden arguments, the dimension count and the three global offsets, into `segment`.
void writeMesaArguments(const Dispatch& dispatch, std::span<uint8_t> segment) {
  const uint64_t firstOffset = roundUp(dispatch.arguments.size(), 4);
  writeValueAt(segment, firstOffset, dispatch.grid.dimensionCount, 4);
  for (unsigned axis = 0; axis < 3; ++axis)
    writeValueAt(segment, firstOffset + 4 + 4 * axis, dispatch.grid.offset[axis], 4);
}

}  // namespace

void mapArguments(Memory& memory, const Kernel& kernel, const Dispatch& dispatch) {
  std::vector<uint8_t> segment = dispatch.arguments;
  segment.resize(std::max<size_t>(segment.size(), kernel.kernargBytes) + kKernargPaddingBytes, 0xa5);
  if (kernel.hasMetadata)
    writeHiddenArguments(kernel, dispatch, segment);
  else
    writeMesaArguments(dispatch, segment);
  memory.mapRegion({"the kernel's arguments", kKernargAddress, std::move(segment), false});
}

void mapRuntimeStructures(Memory& memory, const Grid& grid, uint32_t ldsBytes, uint32_t scratchBytes) {
  std::vector<uint8_t> packet(64);
  writeValueAt(packet, 2, grid.dimensionCount, 2);
  for (unsigned axis = 0; axis < 3; ++axis) {
    writeValueAt(packet, 4 + 2 * axis, grid.workgroupSize[axis], 2);
    writeValueAt(packet, 12 + 4 * axis, grid.size[axis], 4);
  }
  writeValueAt(packet, 24, scratchBytes, 4);
  writeValueAt(packet, 28, ldsBytes, 4);
  writeValueAt(packet, 40, kKernargAddress, 8);
  memory.mapRegion({"the dispatch packet", kPacketAddress, std::move(packet), false});

  std::vector<uint8_t> queue(256);
  writeValueAt(queue, 64, kSharedAperture, 4);
  writeValueAt(queue, 68, kPrivateAperture, 4);
  memory.mapRegion({"the queue", kQueueAddress, std::move(queue), false});
}

std::vector<uint8_t> buildHiddenArgumentBlock(const Dispatch& dispatch) {
  std::vector<uint8_t> block(256);
  for (const HiddenArgument& hidden : kHiddenArguments)
    for (unsigned axis = 0; axis < (hidden.isPerAxis ? 3 : 1); ++axis)
      writeValueAt(block, hidden.offset + axis * hidden.size, hidden.getValue(dispatch, axis), hidden.size);
  return block;
}

}  // namespace riptide::sim
