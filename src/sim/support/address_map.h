// The fixed addresses in the simulator's global address space.
#pragma once

#include <cstdint>

namespace riptide::sim {

/// The base of scratch memory in the global address space. Each wave has its own range above it.
inline constexpr uint64_t kScratchAddress = 0x7800'ffff'0000;
/// The first two dwords of a swizzled buffer descriptor for `kScratchAddress`, before gfx11.
inline constexpr uint64_t kSwizzledScratchAddress = kScratchAddress | uint64_t{1} << 63;
/// GDS and its counters are mapped into global memory, so that `diff` also compares them.
inline constexpr uint64_t kGdsAddress = 0x4800'0000'0000;
inline constexpr uint64_t kOrderedCountersAddress = kGdsAddress + (128 << 10);
inline constexpr uint64_t kStreamoutRegistersAddress = kOrderedCountersAddress + (65 << 10);
inline constexpr uint64_t kGdsEndAddress = kStreamoutRegistersAddress + 128;
/// A jump to this address ends the wave. It is the return address of a function that is run in isolation.
inline constexpr uint64_t kExitAddress = 0x7e00'0000'1000;
/// Returns a synthetic address for function `index`, which is the same in every code object.
constexpr uint64_t getCalleeAddress(uint32_t index) { return 0x7e01'0000'0000 + uint64_t{4} * index; }

// Addresses of the runtime's data structures.
inline constexpr uint64_t kPacketAddress = 0x7900'0000'0000;
inline constexpr uint64_t kQueueAddress = 0x7900'1000'0000;
inline constexpr uint64_t kKernargAddress = 0x7900'2000'0000;
/// Base address of the buffers of the runtime services (printf, heap, hostcall), which hidden arguments point to.
inline constexpr uint64_t kServicesAddress = 0x5000'0000'0000;
inline constexpr uint64_t kPrintfBufferAddress = kServicesAddress;
inline constexpr uint64_t kHostcallBufferAddress = kServicesAddress + (uint64_t{1} << 36);

}  // namespace riptide::sim
