// Tests block ordering, uniformity analysis and the IR verifier on constructed CFGs.
#include <gtest/gtest.h>

#include <random>

#include "analysis/ir_verifier.h"
#include "analysis/uniformity.h"
#include "optimize/passes.h"
#include "support/error.h"

namespace riptide::optimize {
namespace {

using namespace ir;

class ControlFlowTest : public testing::Test {
 protected:
  void SetUp() override { function_.addBlock(); }
  Value createUniformCondition() {
    return builder_.createICmp(kEq, builder_.getPreloadedValue(PreloadedValue::WorkgroupIdX), ++nextConstant_);
  }
  Value createDivergentCondition() {
    return builder_.createICmp(kEq, builder_.getPreloadedValue(PreloadedValue::WorkitemIdX), ++nextConstant_);
  }
  CfgInfo orderAndAnalyze() {
    orderBlocks(builder_);
    return CfgInfo(function_.cfg);
  }

  Target target_ = makeTarget("amdgcn-amd-amdhsa", "gfx942", "");
  Function function_;
  Builder builder_{function_, target_};
  unsigned nextConstant_ = 0;
};

TEST_F(ControlFlowTest, RandomCfgIsCanonicalAfterOrdering) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    function_ = {};
    const unsigned blockCount = 2 + random() % 14;
    for (unsigned i = 0; i < blockCount; ++i) function_.addBlock();
    const auto pickRandomBlock = [&] { return BlockId(1 + random() % (blockCount - 1)); };
    for (BlockId block = 0; block + 1 < blockCount; ++block) {
      builder_.setBlock(block);
      const BlockId first = pickRandomBlock();
      if (random() % 4 == 0)
        builder_.createJump(first);
      else
        builder_.createBranch(createUniformCondition(), first, pickRandomBlock());
    }
    ASSERT_NO_THROW(verifyFunction(function_, orderAndAnalyze())) << "seed " << seed;
  }
}

TEST_F(ControlFlowTest, PhiIsDivergentOnlyAtDivergentJoin) {
  Value inner;
  const Values outer =
      builder_.createIfThen(createDivergentCondition(), {builder_.getInt32(1)}, [&](Values& state) {
        state = builder_.createIfThen(createUniformCondition(), state,
                                      [&](Values& innerState) { innerState[0] = builder_.getInt32(2); });
        inner = state[0];
      });
  const UniformityInfo uniformity(function_, orderAndAnalyze());
  EXPECT_FALSE(function_[inner].isDivergent());
  EXPECT_TRUE(function_[outer[0]].isDivergent());
}

TEST_F(ControlFlowTest, InductionVariableIsDivergentOnlyAfterDivergentExit) {
  const Values finalState = builder_.createLoop({builder_.getInt32(0)}, [&](Values& state) {
    state[0] = builder_.createAdd(state[0], 1);
    return createDivergentCondition();
  });
  const Value after = builder_.createShl(finalState[0], 1);
  const UniformityInfo uniformity(function_, orderAndAnalyze());
  EXPECT_FALSE(function_[finalState[0]].isDivergent());
  EXPECT_TRUE(function_[after].isDivergent());
}

TEST_F(ControlFlowTest, VerifierRejectsUndominatedUse) {
  Value inside;
  builder_.createIfThen(createUniformCondition(), {}, [&](Values&) {
    inside = builder_.createAdd(builder_.getPreloadedValue(PreloadedValue::WorkgroupIdX), 7);
  });
  builder_.createShl(inside, 1);
  EXPECT_THROW(verifyFunction(function_, orderAndAnalyze()), InternalError);
}

}  // namespace
}  // namespace riptide::optimize
