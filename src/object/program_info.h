// The program resource registers of a function, and the kernel descriptor and amd_kernel_code_t that contain them.
#pragma once

#include <array>
#include <cstdint>

#include "object/module.h"

namespace riptide::object {

/// Register addresses in bytes, as used in .AMDGPU.config. PAL metadata uses dword addresses.
namespace reg {
inline constexpr uint32_t kComputeScratchSize = 0xb860;
inline constexpr uint32_t kGraphicsScratchSize = 0x286e8;
inline constexpr uint32_t kPixelInputsEnabled = 0x286cc;
inline constexpr uint32_t kPixelInputsAllocated = 0x286d0;

/// Returns the address of PGM_RSRC1 for `stage`. PGM_RSRC2 is the next register.
constexpr uint32_t getRsrc1Address(Stage stage) {
  constexpr uint32_t kAddresses[] = {0xb848, 0xb848, 0xb028, 0xb128, 0xb228, 0xb328, 0xb428, 0xb528};
  return kAddresses[unsigned(stage)];
}
}  // namespace reg

constexpr bool isGraphics(Stage stage) { return stage != Stage::None && stage != Stage::Compute; }

struct ProgramInfo {
  uint32_t rsrc1 = 0;
  uint32_t rsrc2 = 0;
  uint32_t rsrc3 = 0;
  uint32_t scratchSize = 0;        // the value of TMPRING_SIZE
  uint16_t explicitSgprCount = 0;  // includes preloaded SGPRs
  uint16_t totalSgprCount = 0;     // also includes VCC, FLAT_SCRATCH and XNACK_MASK
  uint16_t totalVgprCount = 0;     // includes AGPRs
  bool reservesFlatScratch = false;
  bool usesScratch = false;
};

/// Computes the register values for `function`. Throws Error if its resource usage exceeds a processor limit.
ProgramInfo computeProgramInfo(const Module& module, const Function& function);

/// The HSA kernel descriptor, as dwords. A relocation supplies the entry offset.
using KernelDescriptor = std::array<uint32_t, 16>;
inline constexpr unsigned kEntryOffsetInDescriptor = 16;  // in bytes
KernelDescriptor makeKernelDescriptor(const Target& target, const Function& kernel, const ProgramInfo& programInfo);

/// amd_kernel_code_t, as dwords. Mesa requires it before the code of a kernel.
using KernelHeader = std::array<uint32_t, 64>;
/// Returns the number of bytes between the symbol of `function` and its first instruction.
inline unsigned getKernelHeaderSize(const Target& target, const Function& function) {
  return function.isKernel && target.os == Os::Mesa ? sizeof(KernelHeader) : 0;
}
KernelHeader makeKernelHeader(const Target& target, const Function& kernel, const ProgramInfo& programInfo);

}  // namespace riptide::object
