#include "object/occupancy.h"

#include <algorithm>

#include "target/budget.h"

namespace riptide::object {
namespace {

unsigned getMaxWavesForSgprs(const Target& target, unsigned totalSgprCount) {
  const unsigned reservedSgprCount = getExtraSgprCount(target, /*usesVcc=*/true, /*usesFlatScratch=*/true);
  unsigned waveCount = getMaxWavesPerSimd(target);
  while (waveCount > 1 && getSgprBudget(target, waveCount) + reservedSgprCount < totalSgprCount) --waveCount;
  return waveCount;
}

}  // namespace

Occupancy computeOccupancy(const Target& target, const Function& function, const ProgramInfo& programInfo) {
  const Occupancy limits[] = {
      {getMaxWavesPerSimd(target), ""},
      {getOccupancyForLds(target, function.resources.ldsBytes, function.limits.maxSize), "lds"},
      {getOccupancyForVgprs(target, programInfo.totalVgprCount), "vgprs"},
      {getMaxWavesForSgprs(target, programInfo.totalSgprCount), "sgprs"}};
  return std::ranges::min(limits, {}, &Occupancy::waveCount);
}

}  // namespace riptide::object
