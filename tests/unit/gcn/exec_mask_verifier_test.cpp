// Tests the exec-mask verifier: it accepts what the passes produce, and rejects each single corruption of that.
#include <gtest/gtest.h>

#include "gcn/exec_mask/exec_mask.h"
#include "gcn/mir/builder.h"
#include "gcn/post_ra/lower_to_code.h"
#include "gcn/verify/verify.h"
#include "llvm/ADT/STLExtras.h"
#include "support/error.h"

namespace riptide::gcn {
namespace {

using enum isa::Op;
using ir::ExecMode;

class ExecMaskVerifier : public testing::Test {
 protected:
  using Edges = std::initializer_list<std::pair<BlockId, BlockId>>;

  /// Starts a function that returns to a caller or an epilog.
  void createCfg(BlockId blockCount, Edges edges) {
    function_.source = &source_;
    function_.cfg = Cfg(blockCount);
    for (auto [from, to] : edges) function_.cfg.addEdge(from, to);
    function_.cfgInfo = CfgInfo(function_.cfg);
    function_.blocks.resize(blockCount);
    builder_.emitInst({.pseudo = Pseudo::Entry}, {}, {});
  }

  OperandRange emitComparison() {
    const OperandRange mask = builder_.createLaneMaskRegister();
    builder_.emitInst({.op = v_cmp_eq_u32, .form = isa::Form::E64}, {mask}, {});
    return mask;
  }

  void emitVectorInst(ExecMode mode = ExecMode::Default) {
    builder_.emitInst({.op = v_mov_b32, .execMode = mode}, {builder_.createVirtualRegister(Bank::Vgpr)}, {});
  }

  /// Builds a function whose blocks each have a vector instruction, and whose branches are all divergent.
  void buildDivergentFunction(BlockId blockCount, Edges edges, BlockId scalarLoadBlock = kNoBlock) {
    createCfg(blockCount, edges);
    for (BlockId block = 0; block < blockCount; ++block) {
      builder_.setBlock(block);
      emitVectorInst();
      if (block == scalarLoadBlock)
        builder_.emitInst({s_load_b32}, {builder_.createVirtualRegister(Bank::Sgpr)}, {});
      if (function_.cfg[block].succs.size() == 2)
        builder_.emitInst({.pseudo = Pseudo::Branch}, {}, {emitComparison()});
    }
    finishFunction();
  }

  void buildIfElse(BlockId scalarLoadBlock = kNoBlock) {
    buildDivergentFunction(4, {{0, 1}, {0, 2}, {1, 3}, {2, 3}}, scalarLoadBlock);
  }

  void buildLoopWithTwoExits() {
    buildDivergentFunction(7, {{0, 1}, {1, 2}, {1, 4}, {2, 3}, {2, 5}, {3, 1}, {4, 6}, {5, 6}});
  }

  /// Builds a single-block pixel shader whose instructions `emitBody` emits.
  void buildShader(llvm::function_ref<void()> emitBody) {
    source_.attributes.changesExecMode = true;
    source_.attributes.shader.emplace();
    source_.attributes.shader->returnsToEpilog = true;
    source_.attributes.shader->endsIfAllLanesKilled = true;
    createCfg(1, {});
    emitBody();
    finishFunction();
  }

  void buildExportInWqm() {
    buildShader([&] {
      builder_.emitInst({isa::Op::exp}, {}, {});
      emitVectorInst(ExecMode::Wqm);
    });
  }

  void buildKill() {
    buildShader(
        [&] { builder_.emitInst({.pseudo = Pseudo::Kill, .aux = ir::kill::kAllLanes}, {}, {emitComparison()}); });
  }

  void finishFunction() {
    builder_.emitInst({.pseudo = Pseudo::Return}, {}, {});
    logical_ = function_;
    insertExecModeSwitches(function_, target_);
    linearizeCfg(function_, target_);
    ASSERT_NO_THROW(verifyExecMask(logical_, function_, target_));
  }

  /// Returns the instructions with opcode `op`, in layout order.
  std::vector<InstId> findInsts(isa::Op op) const {
    std::vector<InstId> found;
    for (const InstList& insts : function_.blocks)
      llvm::copy_if(insts, std::back_inserter(found), [&](InstId id) { return function_[id].op == op; });
    if (found.empty()) throw std::logic_error("the function has no instruction with the opcode to corrupt");
    return found;
  }

  void removeInst(InstId id) {
    for (InstList& insts : function_.blocks) llvm::erase(insts, id);
  }

  void expectError(std::initializer_list<std::string_view> expectedParts) const {
    try {
      verifyExecMask(logical_, function_, target_);
      ADD_FAILURE() << "the verifier accepts the corrupted function";
    } catch (const InternalError& error) {
      for (std::string_view part : expectedParts)
        EXPECT_TRUE(std::string_view(error.what()).find(part) != std::string_view::npos) << error.what();
    }
  }

  const Target target_ = makeTarget("amdgcn-amd-amdpal", "gfx1030", "+wavefrontsize64");
  ir::Function source_;
  Function logical_;
  Function function_;
  Builder builder_{function_, target_};
};

TEST_F(ExecMaskVerifier, DetectsMissingRestoreAtJoin) {
  buildIfElse();
  removeInst(findInsts(s_mov_b64).back());
  expectError({"v_mov_b32", "(logical block b3) is executed with exec 0x", ", expected 0x"});
}

TEST_F(ExecMaskVerifier, DetectsAndInsteadOfAndNotAtElse) {
  buildIfElse();
  function_[findInsts(s_and_not1_b64).front()].op = s_and_b64;
  expectError({"logical block b2"});
}

TEST_F(ExecMaskVerifier, DetectsMissingExeczBranchBeforeScalarLoad) {
  buildIfElse(1);
  const InstId branch = findInsts(s_cbranch_execz).front();
  for (auto [block, insts] : llvm::enumerate(function_.blocks))
    if (llvm::is_contained(insts, branch)) function_.cfg[block].succs.erase(function_.cfg[block].succs.begin());
  removeInst(branch);
  expectError({"s_load_b32", "no execz branch skips it"});
}

TEST_F(ExecMaskVerifier, DetectsInvertedExeczBranch) {
  buildIfElse(1);
  function_[findInsts(s_cbranch_execz).front()].op = s_cbranch_execnz;
  expectError({"must first execute", "logical block b1"});
}

TEST_F(ExecMaskVerifier, FollowsCmpxAndDetectsItsRemoval) {
  function_.startsWithFullExec = true;
  buildDivergentFunction(3, {{0, 1}, {0, 2}, {1, 2}});
  for (Operand& use : function_.getUses(function_[findInsts(s_and_b64).front()])) use.flags |= Operand::kKill;
  optimizeExecMasking(function_, target_);
  ASSERT_NO_THROW(verifyExecMask(logical_, function_, target_));
  removeInst(findInsts(v_cmpx_eq_u32).front());
  expectError({"(logical block b1) is executed with exec 0xffffffffffffffff"});
}

TEST_F(ExecMaskVerifier, DetectsLanesLostAtLoopExit) {
  buildLoopWithTwoExits();
  function_[findInsts(s_or_b64).front()].op = s_and_b64;
  expectError({"logical block b4"});
}

TEST_F(ExecMaskVerifier, DetectsUninitializedExitMask) {
  buildLoopWithTwoExits();
  llvm::erase_if(function_.blocks[0], [&](InstId id) { return function_[id].pseudo == Pseudo::Copy; });
  expectError({"v_mov_b32", "with exec 0x"});
}

TEST_F(ExecMaskVerifier, DetectsLoopWithoutExeczExit) {
  buildLoopWithTwoExits();
  for (InstList& insts : function_.blocks)
    llvm::erase_if(insts, [&](InstId id) { return function_[id].op == s_cbranch_execz; });
  for (BlockId block = 0; block < function_.cfg.size(); ++block)
    if (auto& succs = function_.cfg[block].succs; succs.size() == 2) succs.erase(succs.begin());
  expectError({"is in an infinite loop"});
}

TEST_F(ExecMaskVerifier, DetectsWwmThatIsNotEntered) {
  buildShader([&] { emitVectorInst(ExecMode::StrictWwm); });
  function_[findInsts(s_or_saveexec_b64).front()].op = s_and_saveexec_b64;
  expectError({"v_mov_b32", "expected 0xffffffffffffffff"});
}

TEST_F(ExecMaskVerifier, DetectsWwmThatIsNotLeft) {
  buildShader([&] {
    emitVectorInst(ExecMode::StrictWwm);
    builder_.emitInst({v_not_b32}, {}, {});
  });
  removeInst(findInsts(s_mov_b64).front());
  expectError({"`v_not_b32`", "is executed with exec 0xffffffffffffffff"});
}

TEST_F(ExecMaskVerifier, DetectsStrictWqmThatIsNotEntered) {
  buildShader([&] { emitVectorInst(ExecMode::StrictWqm); });
  removeInst(findInsts(s_wqm_b64).front());
  expectError({"v_mov_b32", "is executed with exec"});
}

TEST_F(ExecMaskVerifier, DetectsExportByHelperLanes) {
  buildExportInWqm();
  function_[findInsts(s_and_saveexec_b64).front()].op = s_or_saveexec_b64;
  expectError({"`exp`", "is executed with exec"});
}

TEST_F(ExecMaskVerifier, DetectsMissingHelperLanes) {
  buildExportInWqm();
  removeInst(findInsts(s_wqm_b64).front());
  expectError({"v_mov_b32", "needs whole quads, but helper lanes 0x"});
}

TEST_F(ExecMaskVerifier, DetectsReturnInWqm) {
  buildExportInWqm();
  removeInst(findInsts(s_and_b64).back());
  expectError({"`return`", "is executed with exec"});
}

TEST_F(ExecMaskVerifier, DetectsKilledLanesAtReturn) {
  buildKill();
  function_[findInsts(s_and_b64).front()].op = s_or_b64;
  expectError({"`return`", "is executed with exec"});
}

TEST_F(ExecMaskVerifier, DetectsEarlyTerminationWithLiveLanes) {
  buildKill();
  removeInst(findInsts(s_and_b64).front());
  expectError({"terminates the wave while lanes 0x"});
}

}  // namespace
}  // namespace riptide::gcn
