// Validates the allocation of random tuples under low register limits with the symbolic checker, and the checker by
// mutation testing.
#include <gtest/gtest.h>

#include <random>

#include "gcn/isel/legalize.h"
#include "gcn/post_ra/inst_emitter.h"
#include "gcn/regalloc/regalloc.h"
#include "gcn/verify/verify.h"
#include "support/error.h"

namespace riptide::gcn {
namespace {

const Target kTarget = makeTarget("amdgcn-amd-amdhsa", "gfx942", "");

/// Creates and allocates a function with loads and stores of 1 to 4 dwords before, in and after a loop. Each store
/// uses random loaded dwords.
Function createAllocatedFunction(unsigned seed, const ir::Function& source, unsigned registerLimit) {
  std::mt19937 random(seed);
  Function function;
  function.source = &source;
  function.cfg = Cfg(4);
  for (auto [from, to] : {std::pair(0, 1), {1, 2}, {1, 3}, {2, 1}}) function.cfg.addEdge(from, to);
  function.cfgInfo = CfgInfo(function.cfg);
  function.blocks.resize(4);
  LegalizingBuilder builder(function, kTarget);
  std::vector<OperandComponent> loaded;
  for (const BlockId block : {0, 1, 3}) {
    builder.setBlock(block);
    for (unsigned i = 0; i < 12; ++i) {
      const OperandRange result = builder.createVirtualRegister(Bank::Vgpr, 1 + random() % 4);
      builder.emitInst({isa::Op::global_load_b32}, {result}, {});
      for (OperandComponent component : builder.getComponents(result)) loaded.push_back(component);
      std::vector<OperandComponent> stored(1 + random() % 4);
      for (OperandComponent& component : stored) component = loaded[random() % loaded.size()];
      builder.emitInst({isa::Op::global_store_b32}, {}, {builder.ensureVgprs(builder.makeOperandRange(stored))});
    }
  }
  const RegisterSet allocatable = RegisterSet::makeRange(0, registerLimit);
  insertSpills(function, Liveness(function, Bank::Vgpr, allocatable), seed % 3 * 2);
  EXPECT_LE(assignRegisters(function, kTarget, Liveness(function, Bank::Vgpr, allocatable), registerLimit)
                .getUpperBound(),
            registerLimit);
  return function;
}

TEST(Allocator, PassesCheckerAtEveryRegisterLimit) {
  const ir::Function source;
  for (unsigned seed = 0; seed < 1000; ++seed)
    ASSERT_NO_THROW(verifyAllocation(createAllocatedFunction(seed, source, 8 + seed % 32), Bank::Vgpr, kTarget))
        << "seed " << seed;
}

TEST(AllocationChecker, DetectsMissingSpillReloadOrCopy) {
  const ir::Function source;
  for (const Pseudo removedPseudo : {Pseudo::Spill, Pseudo::Reload, Pseudo::ParallelCopy}) {
    Function function = createAllocatedFunction(1, source, 10);
    size_t removedCount = 0;
    for (InstList& insts : function.blocks) {
      removedCount += insts.size();
      llvm::erase_if(insts, [&](InstId id) { return function[id].pseudo == removedPseudo; });
      removedCount -= insts.size();
    }
    ASSERT_GT(removedCount, 0U);
    EXPECT_THROW(verifyAllocation(function, Bank::Vgpr, kTarget), InternalError);
  }
}

TEST(ParallelCopy, SequentializesRandomSgprMappings) {
  constexpr uint16_t kSgprCount = 8;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    std::mt19937 random(seed);
    std::vector<InstEmitter::Move> moves;
    for (uint16_t to = 0; to < kSgprCount; ++to)
      moves.push_back({PhysicalRegister::makeSgpr(to),
                       PhysicalRegister::makeSgpr((to + 1 + random() % (kSgprCount - 1)) % kSgprCount)});
    Code code;
    const Frame frame{.scratchSgprPair = PhysicalRegister::makeSgpr(kSgprCount)};
    InstEmitter(code, kTarget, frame).emitParallelCopy(moves);
    uint16_t registerValues[kSgprCount + 1] = {0, 1, 2, 3, 4, 5, 6, 7};
    for (const isa::Inst& inst : code.insts)
      std::copy_n(registerValues + inst.src[0].getRegisterIndex(), inst.dst[0].dwordCount,
                  registerValues + inst.dst[0].getRegisterIndex());
    for (const InstEmitter::Move& move : moves)
      ASSERT_EQ(registerValues[move.to.getIndex()], move.from.getIndex()) << "seed " << seed;
  }
}

}  // namespace
}  // namespace riptide::gcn
