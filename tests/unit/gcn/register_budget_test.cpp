// Tests the register limits that function attributes set.
#include <gtest/gtest.h>

#include "gcn/frame/frame.h"

namespace riptide::gcn {
namespace {

TEST(RegisterBudget, IgnoresSgprRequestThatLeavesOnlyReservedSgprs) {
  const Target target = makeTarget("amdgcn-amd-amdhsa", "gfx900", "");
  const auto computeSgprCount = [&](uint16_t maxSgprs) {
    return computeRegisterBudget({.isKernel = true, .maxSgprs = maxSgprs}, target).sgprCount;
  };
  // VCC, FLAT_SCRATCH and XNACK_MASK take six SGPRs.
  EXPECT_EQ(computeSgprCount(4), computeSgprCount(0));
  EXPECT_EQ(computeSgprCount(6), computeSgprCount(0));
  EXPECT_EQ(computeSgprCount(7), 24U);
  EXPECT_EQ(computeSgprCount(40), 34U);
}

}  // namespace
}  // namespace riptide::gcn
