// Compares DominatorTree with explicit dominator sets on random CFGs, from long chains to wide joins.
#include "analysis/dominator_tree.h"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace riptide {
namespace {

constexpr BlockId kBlockCount = 100;
using BlockSet = std::bitset<kBlockCount>;

Cfg makeRandomCfg(unsigned seed) {
  std::mt19937 random(seed);
  const unsigned maxEdgeLength = 2 + seed % 12;
  Cfg cfg(kBlockCount);
  for (BlockId block = 1; block < kBlockCount; ++block)
    for (unsigned edgeCount = random() % 4 == 0 ? 2 + random() % 3 : 1; edgeCount > 0; --edgeCount)
      cfg.addEdge(block - 1 - random() % std::min(block, maxEdgeLength), block);
  return cfg;
}

std::vector<BlockSet> computeDominatorSets(const Cfg& cfg) {
  std::vector<BlockSet> sets{BlockSet(1)};
  for (BlockId block = 1; block < kBlockCount; ++block) {
    BlockSet common = ~BlockSet();
    for (const BlockId pred : cfg[block].preds) common &= sets[pred];
    sets.push_back(common.set(block));
  }
  return sets;
}

TEST(DominatorTree, QueriesMatchDominatorSets) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    const Cfg cfg = makeRandomCfg(seed);
    const std::vector<BlockSet> sets = computeDominatorSets(cfg);
    const DominatorTree dominators(cfg);
    for (BlockId block = 1; block < kBlockCount; ++block) {
      ASSERT_EQ(sets[dominators.getIdom(block)], BlockSet(sets[block]).reset(block)) << "seed " << seed;
      for (BlockId other = 0; other <= block; ++other) {
        ASSERT_EQ(sets[dominators.findCommonDominator(other, block)], sets[other] & sets[block]) << "seed " << seed;
        BlockId earliest = other;
        while (!sets[block][earliest]) ++earliest;
        ASSERT_EQ(dominators.findEarliestDominator(block, other), earliest) << "seed " << seed;
      }
    }
  }
}

}  // namespace
}  // namespace riptide
