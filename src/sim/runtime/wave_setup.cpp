// Emulates the hardware's wave initialisation.
#include "sim/runtime/wave_setup.h"

#include <algorithm>
#include <utility>

namespace riptide::sim {
namespace {

using Dim3 = std::array<uint32_t, 3>;

/// Initialises consecutive SGPRs of a wave, starting at s0.
class SgprWriter {
 public:
  explicit SgprWriter(Wave& wave) : wave_(wave) {}
  void writeValue(uint64_t value, unsigned dwordCount = 1) {
    wave_.setScalar(PhysicalRegister::makeSgpr(allocateSgprs(dwordCount)), value, dwordCount);
  }
  unsigned allocateSgprs(unsigned dwordCount) {
    if (nextSgpr_ + dwordCount > kMaxSgprCount)
      throw Error("the kernel descriptor enables " + std::to_string(nextSgpr_ + dwordCount) +
                  " preloaded SGPRs, and the limit is " + std::to_string(kMaxSgprCount));
    return std::exchange(nextSgpr_, nextSgpr_ + dwordCount);
  }
  void setNextSgpr(unsigned sgpr) { nextSgpr_ = sgpr; }

 private:
  Wave& wave_;
  unsigned nextSgpr_ = 0;
};

void setUserSgprs(Wave& wave, const Kernel& kernel, SgprWriter& sgprs) {
  if (kernel.hasUserSgpr(UserSgpr::PrivateSegmentBuffer)) setScratchDescriptor(wave, sgprs.allocateSgprs(4), 0);
  if (kernel.hasUserSgpr(UserSgpr::DispatchPtr)) sgprs.writeValue(kPacketAddress, 2);
  if (kernel.hasUserSgpr(UserSgpr::QueuePtr)) sgprs.writeValue(kQueueAddress, 2);
  if (kernel.hasUserSgpr(UserSgpr::KernargSegmentPtr)) sgprs.writeValue(kKernargAddress, 2);
  if (kernel.hasUserSgpr(UserSgpr::DispatchId)) sgprs.writeValue(0, 2);
  if (kernel.hasUserSgpr(UserSgpr::FlatScratchInit))
    sgprs.writeValue(
        wave.target.isAtLeast(Generation::Gfx9) ? kScratchAddress : joinHalves(0, wave.scratchBytesPerLane), 2);
  if (kernel.hasUserSgpr(UserSgpr::PrivateSegmentSize)) sgprs.writeValue(wave.scratchBytesPerLane);
  for (unsigned i = 0; i < kernel.preloadDwordCount; ++i)
    sgprs.writeValue(readValueAt<uint32_t>(wave.machine.memory.getBytesAt(kKernargAddress, false),
                                           uint64_t{4} * (kernel.preloadFirstDword + i)));
}

void setSgprs(Wave& wave, const Kernel& kernel, unsigned waveCount) {
  SgprWriter sgprs(wave);
  setUserSgprs(wave, kernel, sgprs);
  sgprs.setNextSgpr(kernel.userSgprCount);
  for (unsigned axis = 0; axis < 3; ++axis)
    if (kernel.hasWorkgroupId[axis]) sgprs.writeValue(wave.group.id[axis]);
  if (kernel.hasWorkgroupInfo) sgprs.writeValue((wave.index == 0 ? 1U << 31 : 0) | waveCount);
  if (kernel.isScratchEnabled) {
    if (wave.target.hasFeature(Feature::ArchitectedFlatScratch))
      setFlatScratch(wave);
    else
      sgprs.writeValue(wave.getScratchOffset());
  }
  if (!wave.target.hasFeature(Feature::ArchitectedSgprs)) return;
  setArchitectedIds(wave);
  // Compilers assume that a disabled z ID is 0.
  if (!kernel.hasWorkgroupId[2]) wave.getScalar(reg::kTtmp0 + 7) &= 0xffff;
}

/// Sets EXEC and the work-item ID VGPRs. `extent` is the size of this work-group, which is partial at the end of a
/// grid whose size is not a multiple of the work-group size.
void setWorkitemIds(Wave& wave, const Kernel& kernel, const Dim3& extent) {
  const bool isPacked = wave.target.hasFeature(Feature::PackedWorkitemIds);
  const unsigned firstWorkitem = wave.index * wave.size;
  const unsigned laneCount = std::min(wave.size, extent[0] * extent[1] * extent[2] - firstWorkitem);
  wave.setScalar(reg::kExec, makeLowMask(laneCount), 2);
  for (unsigned lane = 0; lane < laneCount; ++lane) {
    const unsigned workitem = firstWorkitem + lane;
    const Dim3 id{workitem % extent[0], workitem / extent[0] % extent[1], workitem / extent[0] / extent[1]};
    wave.vectors[0][lane] = id[0];
    for (unsigned axis = 1; axis < kernel.workitemIdDimensions; ++axis) {
      if (isPacked)
        wave.vectors[0][lane] |= id[axis] << 10 * axis;
      else
        wave.vectors[axis][lane] = id[axis];
    }
  }
}

}  // namespace

uint32_t getPrivateSegmentSize(const Kernel& kernel, const Dispatch& dispatch) {
  return std::max<uint32_t>(kernel.scratchBytes, kernel.hasDynamicStack ? roundUp(dispatch.stackLimit, 16) : 0);
}

std::vector<Wave> createWaves(Machine& machine, const Kernel& kernel, const Dispatch& dispatch, Workgroup& group) {
  const Grid& grid = dispatch.grid;
  const uint32_t scratchBytes = kernel.isScratchEnabled ? getPrivateSegmentSize(kernel, dispatch) : 0;
  Dim3 extent;
  for (unsigned axis = 0; axis < 3; ++axis)
    extent[axis] = std::min(grid.workgroupSize[axis], grid.size[axis] - group.id[axis] * grid.workgroupSize[axis]);
  const unsigned waveCount = (extent[0] * extent[1] * extent[2] + kernel.waveSize - 1) / kernel.waveSize;
  std::vector<Wave> waves;
  waves.reserve(waveCount);
  for (unsigned index = 0; index < waveCount; ++index) {
    Wave& wave = waves.emplace_back(machine, group, index, kernel.registers, scratchBytes);
    wave.pc = kernel.entryAddress;
    wave.mode = kernel.mode;
    setSgprs(wave, kernel, waveCount);
    setWorkitemIds(wave, kernel, extent);
  }
  return waves;
}

void setScratchDescriptor(Wave& wave, unsigned firstSgpr, uint32_t offset) {
  constexpr uint32_t kAddTidEnable = 1 << 23;
  const uint32_t indexStride = (wave.size == 64 ? 3 : 2) << 21;
  const uint32_t rangeCheck = wave.target.isAtLeast(Generation::Gfx10) ? 2 << 28 : 0;
  wave.setScalar(PhysicalRegister::makeSgpr(firstSgpr), kSwizzledScratchAddress + offset, 2);
  wave.setScalar(PhysicalRegister::makeSgpr(firstSgpr + 2),
                 joinHalves(~0u, kAddTidEnable | indexStride | rangeCheck), 2);
}

void setFlatScratch(Wave& wave) {
  const bool isAddress = wave.target.isAtLeast(Generation::Gfx9);
  const uint32_t offset = wave.getScratchOffset();
  wave.setScalar(reg::kFlatScratch,
                 isAddress ? kScratchAddress + offset : joinHalves(wave.scratchBytesPerLane, offset >> 8), 2);
}

void setArchitectedIds(Wave& wave) {
  wave.getScalar(reg::kTtmp0 + 7) = wave.group.id[1] | wave.group.id[2] << 16;
  wave.getScalar(reg::kTtmp0 + 8) = wave.index << 25;
  wave.getScalar(reg::kTtmp0 + 9) = wave.group.id[0];
}

std::vector<uint8_t> createUninitializedLds(const Machine& machine, uint32_t byteCount) {
  const std::vector<uint32_t> words((byteCount + 3) / 4, machine.getUninitializedDword());
  const auto* first = reinterpret_cast<const uint8_t*>(words.data());
  return {first, first + byteCount};
}

}  // namespace riptide::sim
