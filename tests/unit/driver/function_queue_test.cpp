#include "driver/function_queue.h"

#include <gtest/gtest.h>

namespace riptide::driver {
namespace {

/// Function 0 is a kernel that calls the IPRA candidate 2 twice; 2 calls the candidate 3; 1 is independent.
const import::CallGraph kCallGraph{
    .callers = {{}, {}, {0, 0}, {2}}, .isIpraCandidate = {false, false, true, true}, .bottomUpOrder = {3, 2, 1, 0}};

TEST(FunctionQueue, WithholdsCallerUntilCalleeIsCompiled) {
  FunctionQueue queue(kCallGraph);
  EXPECT_EQ(queue.takeReadyFunction(), 3U);
  EXPECT_EQ(queue.takeReadyFunction(), 1U);
  EXPECT_EQ(queue.takeReadyFunction(), std::nullopt);
  EXPECT_TRUE(queue.hasPendingFunction());
  queue.markCompiled(3);
  EXPECT_EQ(queue.takeReadyFunction(), 2U);
  EXPECT_EQ(queue.takeReadyFunction(), std::nullopt);
  queue.markCompiled(2);
  EXPECT_EQ(queue.takeReadyFunction(), 0U);
  EXPECT_FALSE(queue.hasPendingFunction());
}

TEST(FunctionQueue, FailureCancelsOnlyLaterFunctions) {
  FunctionQueue queue(kCallGraph);
  EXPECT_EQ(queue.takeReadyFunction(), 3U);
  EXPECT_EQ(queue.takeReadyFunction(), 1U);
  EXPECT_TRUE(queue.markFailed(1));
  queue.markCompiled(3);
  EXPECT_EQ(queue.takeReadyFunction(), 2U);
  queue.markCompiled(2);
  EXPECT_EQ(queue.takeReadyFunction(), std::nullopt);
  EXPECT_FALSE(queue.hasRunningFunction());
}

TEST(FunctionQueue, EarliestFailureInBottomUpOrderIsReported) {
  for (const bool earliestFailsFirst : {false, true}) {
    FunctionQueue queue(kCallGraph);
    EXPECT_EQ(queue.takeReadyFunction(), 3U);
    EXPECT_EQ(queue.takeReadyFunction(), 1U);
    EXPECT_TRUE(queue.markFailed(earliestFailsFirst ? 3 : 1));
    EXPECT_EQ(queue.markFailed(earliestFailsFirst ? 1 : 3), !earliestFailsFirst);
  }
}

}  // namespace
}  // namespace riptide::driver
