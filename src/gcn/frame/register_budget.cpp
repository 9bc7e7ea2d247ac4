// Derives a function's register limits from its attributes and the target's occupancy rules.
#include "target/budget.h"

#include "gcn/frame/frame.h"

namespace riptide::gcn {

/// A call needs the argument registers and a few callee-saved ones. This lower bound overrides the attributes.
constexpr unsigned kMinRegisterCountForCalls = 48;
/// The VGPRs that a shader may use in addition to its arguments, whatever limit the attributes set.
constexpr unsigned kMinShaderTemporaryVgprCount = 16;
/// The lower bound on an SGPR limit from "amdgpu-num-sgpr".
constexpr unsigned kMinSgprBudget = 24;
/// In a unified register file, the AGPRs start at a multiple of this many registers.
constexpr unsigned kAgprOffsetAlignment = 4;

RegisterBudget computeRegisterBudget(const ir::Attributes& attributes, const Target& target) {
  const unsigned workgroupWaveCount = getMinOccupancyForWorkgroup(target, attributes.maxWorkgroupSize);
  const unsigned minWaves =
      std::min(std::max<unsigned>(workgroupWaveCount, attributes.minWaves), getMaxWavesPerSimd(target));
  RegisterBudget budget{getSgprBudget(target, minWaves), getVgprBudget(target, minWaves)};
  const bool isUnified = target.hasFeature(Feature::UnifiedVgprs);
  if (attributes.maxVgprs != 0)
    budget.vgprCount = std::min(budget.vgprCount, attributes.maxVgprs * (isUnified ? 2U : 1U));
  // "amdgpu-num-sgpr" includes the reserved SGPRs. Like llc, ignore a request that leaves no others.
  if (const unsigned reservedCount = getExtraSgprCount(target, /*usesVcc=*/true, /*usesFlatScratch=*/true);
      attributes.maxSgprs > reservedCount)
    budget.sgprCount = std::clamp(attributes.maxSgprs - reservedCount, kMinSgprBudget, budget.sgprCount);
  if (!attributes.isEntryPoint() || attributes.makesCalls) {
    budget.vgprCount =
        std::max(budget.vgprCount, kMinRegisterCountForCalls * (attributes.referencesAgprs && isUnified ? 2 : 1));
    budget.sgprCount = std::max(budget.sgprCount, kMinRegisterCountForCalls);
  }
  if (attributes.shader)
    budget.vgprCount = std::max(budget.vgprCount, attributes.shader->inputVgprCount + kMinShaderTemporaryVgprCount);
  if (target.hasFeature(Feature::Agprs)) {
    const unsigned vectorRegisterCount = isUnified ? budget.vgprCount : 2 * budget.vgprCount;
    budget.vgprCount = std::min(attributes.referencesAgprs && isUnified
                                    ? vectorRegisterCount / 2 / kAgprOffsetAlignment * kAgprOffsetAlignment
                                    : budget.vgprCount,
                                target.getAddressableVgprCount());
    budget.agprCount = attributes.mayUseAgprs || attributes.referencesAgprs
                           ? std::min(vectorRegisterCount - budget.vgprCount, target.getAddressableVgprCount())
                           : 0;
  }
  budget.maxWaveCount = getOccupancyForLds(target, attributes.ldsBytes, attributes.maxWorkgroupSize);
  if (attributes.maxWaves != 0) budget.maxWaveCount = std::min<unsigned>(budget.maxWaveCount, attributes.maxWaves);
  budget.maxWaveCount = std::max(budget.maxWaveCount, minWaves);
  return budget;
}

}  // namespace riptide::gcn
