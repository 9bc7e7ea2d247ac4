// Register and LDS budgets, and the resulting occupancy in waves per SIMD.
#pragma once

#include "target/target.h"

namespace riptide {

unsigned getMaxWavesPerSimd(const Target& target);
unsigned getMaxLdsBytes(const Target& target);

/// Returns the maximum VGPR count (including AGPRs, if the register file is unified) for an occupancy of
/// `waveCount`.
unsigned getVgprBudget(const Target& target, unsigned waveCount);
/// Returns the maximum SGPR count for an occupancy of `waveCount`, excluding VCC, FLAT_SCRATCH and XNACK_MASK.
unsigned getSgprBudget(const Target& target, unsigned waveCount);

/// Returns the number of SGPRs that VCC, XNACK_MASK and FLAT_SCRATCH add to a wave's allocation.
unsigned getExtraSgprCount(const Target& target, bool usesVcc, bool usesFlatScratch);
/// Returns the number of vector registers that a wave with `vgprCount` VGPRs and `agprCount` AGPRs occupies.
unsigned getTotalVgprCount(const Target& target, unsigned vgprCount, unsigned agprCount);
/// Returns the granularity of a work-group's LDS allocation, in bytes.
unsigned getLdsGranuleBytes(const Target& target);
/// Returns the maximum scratch size per lane, in bytes.
unsigned getMaxScratchBytes(const Target& target);

unsigned getOccupancyForVgprs(const Target& target, unsigned vgprCount);
unsigned getOccupancyForLds(const Target& target, unsigned ldsBytes, unsigned workgroupSize);
/// Returns the minimum occupancy at which one work-group of `workgroupSize` work-items can be resident.
unsigned getMinOccupancyForWorkgroup(const Target& target, unsigned workgroupSize);

}  // namespace riptide
