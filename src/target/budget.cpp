// The sizes and allocation granularities of the register files and of LDS.
#include "target/budget.h"

#include <algorithm>

#include "support/bits.h"

namespace riptide {
namespace {

constexpr unsigned kTrapHandlerSgprCount = 16;
constexpr unsigned kInitBugSgprCount = 96;

struct VgprFile {
  unsigned totalCount;
  unsigned granule;
  unsigned addressableCount;
};

VgprFile getVgprFile(const Target& target) {
  const unsigned addressableCount = target.getAddressableVgprCount();
  if (target.hasFeature(Feature::UnifiedVgprs)) return {512, 8, 2 * addressableCount};
  if (!target.isAtLeast(Generation::Gfx10)) return {256, 4, addressableCount};
  const unsigned scale = 64 / target.waveSize;
  if (target.hasFeature(Feature::LargeVgprFile)) return {768 * scale, 12 * scale, addressableCount};
  return {512 * scale, (target.hasFeature(Feature::Gfx103Insts) ? 8 : 4) * scale, addressableCount};
}

bool isWgpMode(const Target& target) {
  return target.isAtLeast(Generation::Gfx10) && !target.hasFeature(Feature::CuMode);
}

/// Returns the number of SIMDs over which the waves of one work-group are distributed.
unsigned getSimdsPerWorkgroup(const Target& target) {
  return target.isAtLeast(Generation::Gfx10) && target.hasFeature(Feature::CuMode) ? 2 : 4;
}

}  // namespace

unsigned getMaxWavesPerSimd(const Target& target) {
  if (target.hasFeature(Feature::UnifiedVgprs)) return 8;
  if (!target.isAtLeast(Generation::Gfx10)) return 10;
  return target.hasFeature(Feature::Gfx103Insts) ? 16 : 20;
}

unsigned getMaxLdsBytes(const Target& target) {
  if (target.hasFeature(Feature::Gfx950Insts)) return 160 * 1024;
  return target.isAtLeast(Generation::Gfx7) ? 64 * 1024 : 32 * 1024;
}

unsigned getLdsGranuleBytes(const Target& target) {
  if (target.hasFeature(Feature::Gfx950Insts)) return 1280;
  return target.isAtLeast(Generation::Gfx7) ? 512 : 256;
}

unsigned getMaxScratchBytes(const Target& target) {
  // The limit is the width of the field WAVESIZE in COMPUTE_TMPRING_SIZE.
  if (target.isAtLeast(Generation::Gfx12)) return 256 * ((1U << 18) - 1) / target.waveSize;
  if (target.isAtLeast(Generation::Gfx11)) return 256 * ((1U << 15) - 1) / target.waveSize;
  return 1024 * ((1U << 13) - 1) / target.waveSize;
}

unsigned getVgprBudget(const Target& target, unsigned waveCount) {
  const VgprFile file = getVgprFile(target);
  return std::min(file.totalCount / std::max(waveCount, 1U) / file.granule * file.granule, file.addressableCount);
}

unsigned getSgprBudget(const Target& target, unsigned waveCount) {
  if (target.isAtLeast(Generation::Gfx10)) return kMaxSgprCount;
  const unsigned extraCount = getExtraSgprCount(target, /*usesVcc=*/true, /*usesFlatScratch=*/true);
  if (target.hasFeature(Feature::SgprInitBug)) return kInitBugSgprCount - extraCount;
  const bool isGfx8 = target.isAtLeast(Generation::Gfx8);
  const unsigned granule = isGfx8 ? 16 : 8;
  unsigned sgprsPerWave = (isGfx8 ? 800 : 512) / std::clamp(waveCount, 1U, getMaxWavesPerSimd(target));
  if (target.hasFeature(Feature::TrapHandler)) sgprsPerWave -= kTrapHandlerSgprCount;
  sgprsPerWave = sgprsPerWave / granule * granule;
  return isGfx8 ? std::min(sgprsPerWave - extraCount, 102U) : std::min(sgprsPerWave, 104U) - extraCount;
}

unsigned getExtraSgprCount(const Target& target, bool usesVcc, bool usesFlatScratch) {
  // These registers are at fixed offsets from the end of the allocation, so the lowest one in use determines the
  // count.
  const unsigned vccCount = usesVcc ? 2 : 0;
  if (target.isAtLeast(Generation::Gfx10)) return vccCount;
  if (!target.isAtLeast(Generation::Gfx8)) return usesFlatScratch ? 4 : vccCount;
  if (usesFlatScratch || target.hasFeature(Feature::ArchitectedFlatScratch)) return 6;
  return mayBeEnabled(target.xnack) ? 4 : vccCount;
}

unsigned getTotalVgprCount(const Target& target, unsigned vgprCount, unsigned agprCount) {
  return target.hasFeature(Feature::UnifiedVgprs) && agprCount != 0 ? roundUp(vgprCount, 4) + agprCount
                                                                    : std::max(vgprCount, agprCount);
}

unsigned getOccupancyForVgprs(const Target& target, unsigned vgprCount) {
  const VgprFile file = getVgprFile(target);
  const unsigned allocatedCount = roundUp(std::max(vgprCount, 1U), file.granule);
  return std::clamp(file.totalCount / allocatedCount, 1U, getMaxWavesPerSimd(target));
}

unsigned getOccupancyForLds(const Target& target, unsigned ldsBytes, unsigned workgroupSize) {
  if (ldsBytes == 0) return getMaxWavesPerSimd(target);
  const unsigned granule = getLdsGranuleBytes(target);
  const unsigned workgroupCount =
      getMaxLdsBytes(target) * (isWgpMode(target) ? 2 : 1) / granule / divideCeil(ldsBytes, granule);
  const unsigned waveCount = workgroupCount * divideCeil(workgroupSize, target.waveSize);
  return std::clamp(divideCeil(waveCount, getSimdsPerWorkgroup(target)), 1U, getMaxWavesPerSimd(target));
}

unsigned getMinOccupancyForWorkgroup(const Target& target, unsigned workgroupSize) {
  return std::max(divideCeil(divideCeil(workgroupSize, target.waveSize), getSimdsPerWorkgroup(target)), 1U);
}

}  // namespace riptide
