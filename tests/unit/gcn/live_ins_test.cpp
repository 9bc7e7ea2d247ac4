// Compares LiveIns with a reference fixed-point iteration, on random CFGs whose live sets span several words.
#include "gcn/liveness/live_ins.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "gcn/mir/builder.h"

namespace riptide::gcn {
namespace {

using VregSet = std::set<VirtualRegister>;

constexpr BlockId kBlockCount = 40;
constexpr unsigned kVregCount = 200;

Function createRandomFunction(unsigned seed) {
  std::mt19937 random(seed);
  const Target target = makeTarget("amdgcn-amd-amdhsa", "gfx942", "");
  Function function;
  function.cfg = Cfg(kBlockCount);
  function.blocks.resize(kBlockCount);
  Builder builder(function, target);
  const OperandRange vregs = builder.createMultiDefRegister(Bank::Vgpr, kVregCount);
  for (BlockId block = 0; block < kBlockCount; ++block) {
    if (block + 1 < kBlockCount) function.cfg.addEdge(block, block + 1);
    if (random() % 3 == 0) function.cfg.addEdge(block, random() % kBlockCount);
    builder.setBlock(block);
    for (unsigned i = random() % 30; i > 0; --i) {
      const OperandRange to = vregs[random() % kVregCount];
      builder.emitCopy(to, random() % 2 == 0 ? vregs[random() % kVregCount] : builder.makeConstant(0));
    }
  }
  return function;
}

std::vector<VregSet> computeReferenceLiveIns(const Function& function) {
  std::vector<VregSet> liveIns(kBlockCount), previous;
  while (previous != liveIns) {
    previous = liveIns;
    for (BlockId block = kBlockCount; block-- > 0;) {
      VregSet live;
      for (const BlockId succ : function.cfg[block].succs) live.insert(liveIns[succ].begin(), liveIns[succ].end());
      for (const InstId id : llvm::reverse(function.blocks[block])) {
        live.erase(function.getDefs(function[id])[0].getVreg());
        if (const VirtualRegister used = function.getUses(function[id])[0].getVregOrNone()) live.insert(used);
      }
      liveIns[block] = live;
    }
  }
  return liveIns;
}

TEST(LiveIns, MatchReferenceFixedPoint) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    const Function function = createRandomFunction(seed);
    const std::vector<VregSet> expected = computeReferenceLiveIns(function);
    const LiveIns liveIns(function, Bank::Vgpr);
    for (BlockId block = 0; block < kBlockCount; ++block) {
      VregSet actual;
      liveIns.forEachLiveIn(block, [&](VirtualRegister vreg) {
        EXPECT_EQ(liveIns.getRank(block, vreg), actual.size());
        actual.insert(vreg);
      });
      ASSERT_EQ(actual, expected[block]) << "seed " << seed << ", block " << block;
      ASSERT_EQ(liveIns.getLiveInCount(block), actual.size());
    }
  }
}

TEST(LiveIns, DifferenceAndDenseSetsMatchReference) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    const Function function = createRandomFunction(seed);
    const std::vector<VregSet> expected = computeReferenceLiveIns(function);
    const LiveIns liveIns(function, Bank::Vgpr);
    LiveIns::DenseSet liveInSet, liveOutSet;
    for (BlockId block = 0; block < kBlockCount; ++block) {
      const BlockId other = block * 7 % kBlockCount;
      VregSet difference;
      liveIns.forEachLiveInDifference(block, other, [&](VirtualRegister vreg) { difference.insert(vreg); });
      VregSet out;
      for (const BlockId succ : function.cfg[block].succs) out.insert(expected[succ].begin(), expected[succ].end());
      ASSERT_EQ(liveIns.loadLiveIns(other, liveInSet), expected[other].size());
      ASSERT_EQ(liveIns.loadLiveOuts(block, liveOutSet), out.size());
      for (VirtualRegister vreg{1}; vreg.index <= kVregCount; ++vreg.index) {
        const bool isLiveInBlock = expected[block].contains(vreg), isLiveInOther = expected[other].contains(vreg);
        ASSERT_EQ(difference.contains(vreg), isLiveInBlock && !isLiveInOther) << "seed " << seed;
        ASSERT_EQ(liveIns.isLive(liveInSet, vreg), isLiveInOther) << "seed " << seed;
        ASSERT_EQ(liveIns.isLive(liveOutSet, vreg), out.contains(vreg)) << "seed " << seed;
        ASSERT_EQ(liveIns.getRank(block, vreg).has_value(), isLiveInBlock) << "seed " << seed;
      }
    }
  }
}

}  // namespace
}  // namespace riptide::gcn
