// Tests of register budgets and occupancy.
#include "target/budget.h"

#include <gtest/gtest.h>

namespace riptide {
namespace {

Target makeHsaTarget(std::string_view cpu, std::string_view attributes = "") {
  return makeTarget("amdgcn-amd-amdhsa", cpu, attributes);
}

TEST(Budget, IsMaxVgprCountForOccupancy) {
  for (const Processor& processor : getProcessors()) {
    for (const char* attributes : {"", "+wavefrontsize64"}) {
      const Target target = makeHsaTarget(processor.name, attributes);
      for (unsigned waveCount = 2; waveCount <= getMaxWavesPerSimd(target); ++waveCount) {
        const unsigned budget = getVgprBudget(target, waveCount);
        EXPECT_GE(getOccupancyForVgprs(target, budget), waveCount) << processor.name;
        if (budget < 256) {
          EXPECT_LT(getOccupancyForVgprs(target, budget + 1), waveCount) << processor.name;
        }
      }
    }
  }
}

TEST(Budget, MatchesKnownRegisterFileSizes) {
  EXPECT_EQ(getVgprBudget(makeHsaTarget("gfx900"), 10), 24U);
  EXPECT_EQ(getVgprBudget(makeHsaTarget("gfx942"), 1), 512U);
  EXPECT_EQ(getVgprBudget(makeHsaTarget("gfx1100"), 16), 96U);
  EXPECT_EQ(getVgprBudget(makeHsaTarget("gfx1102"), 16), 64U);
  EXPECT_EQ(getSgprBudget(makeHsaTarget("gfx942"), 1), 102U);
  EXPECT_EQ(getSgprBudget(makeHsaTarget("tonga"), 1), 90U);
  EXPECT_EQ(getTotalVgprCount(makeHsaTarget("gfx90a"), 5, 2), 10U);
  EXPECT_EQ(getTotalVgprCount(makeHsaTarget("gfx908"), 5, 2), 5U);
}

TEST(Occupancy, DependsOnLdsAndWorkgroupSize) {
  EXPECT_EQ(getOccupancyForLds(makeHsaTarget("gfx942"), 32768, 256), 2U);
  EXPECT_EQ(getOccupancyForLds(makeHsaTarget("gfx1100"), 32768, 256), 8U);
  EXPECT_EQ(getMinOccupancyForWorkgroup(makeHsaTarget("gfx942"), 1024), 4U);
  EXPECT_EQ(getMinOccupancyForWorkgroup(makeHsaTarget("gfx1100", "+cumode"), 1024), 16U);
}

}  // namespace
}  // namespace riptide
