// Tests instruction shrinking, VOPD pairing, clauses, ALU delays and branch relaxation.
#include <gtest/gtest.h>

#include "post_ra_helpers.h"

namespace riptide::gcn {
namespace {

struct ShrinkCase {
  const char* processor;
  const char* input;
  const char* expected;  // null if `input` must be unchanged
};

constexpr ShrinkCase kShrinkCases[] = {
    {"gfx942", "v_add_f32_e64 v0, s1, v2", "v_add_f32_e32 v0, s1, v2"},
    {"gfx942", "v_sub_f32_e64 v0, v2, s1", "v_subrev_f32_e32 v0, s1, v2"},
    {"gfx942", "v_lshlrev_b32_e64 v0, v2, s1", nullptr},
    {"gfx600", "v_lshlrev_b32_e64 v0, v2, s1", "v_lshl_b32_e32 v0, s1, v2"},
    {"gfx942", "v_add_f32_e64 v0, -v1, v2", nullptr},
    {"gfx942", "v_add_f32_e64 v0, v1, v2 clamp", nullptr},
    {"gfx942", "v_cmp_lt_i32_e64 vcc, v1, 4", "v_cmp_gt_i32_e32 vcc, 4, v1"},
    {"gfx942", "v_cmp_lt_i32_e64 s[0:1], v1, v2", nullptr},
    {"gfx942", "v_addc_co_u32_e64 v0, vcc, v1, v2, vcc", "v_addc_co_u32_e32 v0, vcc, v1, v2, vcc"},
    {"gfx942", "v_addc_co_u32_e64 v0, vcc, v1, v2, s[0:1]", nullptr},
    {"gfx1100", "v_add_co_u32 v0, vcc_lo, v1, v2", nullptr},
    {"gfx1100", "v_cndmask_b32_e64 v0, v1, 0, vcc_lo", nullptr},
    {"gfx1100", "v_add_f16_e64 v127.l, v1.h, v2.l", "v_add_f16_e32 v127.l, v1.h, v2.l"},
    {"gfx1100", "v_add_f16_e64 v128.l, v1.l, v2.l", nullptr},
    {"gfx1100", "v_cvt_f32_f16_e64 v200, v1.l", "v_cvt_f32_f16_e32 v200, v1.l"},
    {"gfx942", "v_fma_f32 v0, v1, s2, v0", "v_fmac_f32_e32 v0, s2, v1"},
    {"gfx900", "v_fma_f32 v0, v1, v2, v0", nullptr},
    {"gfx900", "v_mad_f32 v0, v1, v2, v0", "v_mac_f32_e32 v0, v1, v2"},
    {"gfx1100", "v_fma_f32 v0, v1, s2, 0x12345", "v_fmaak_f32 v0, s2, v1, 0x12345"},
    {"gfx1100", "v_fma_f32 v0, 0x12345, v1, v2", "v_fmamk_f32 v0, v1, 0x12345, v2"},
    {"gfx1100", "v_fma_f32 v0, v1, 0x12345, s2", nullptr},
    {"gfx1030", "v_mov_b32_e64 v0, 0x80000000", "v_bfrev_b32_e32 v0, 1"},
    {"gfx942", "s_mov_b32 s0, 0xffff8000", "s_movk_i32 s0, 0x8000"},
    {"gfx942", "s_mov_b32 s0, 0x8000", nullptr},
    {"gfx942", "s_mov_b32 s0, 0x80000000", "s_brev_b32 s0, 1"},
    {"gfx942", "s_add_i32 s0, 0x100, s0", "s_addk_i32 s0, 0x100"},
    {"gfx942", "s_add_i32 s0, s1, 0x100", nullptr},
    {"gfx942", "s_add_u32 s0, s0, 0x100", nullptr},
    {"gfx942", "s_cmp_lt_u32 0x9000, s0", "s_cmpk_gt_u32 s0, 0x9000"},
    {"gfx942", "s_cmp_lt_i32 s0, 0x9000", nullptr},
    {"gfx1200", "s_cmp_lt_i32 s0, 0x900", nullptr},
};

TEST(ShrinkInstructions, SelectsShortestLegalEncoding) {
  for (const auto& [processor, input, expected] : kShrinkCases) {
    const Target target = parseTestTarget(processor);
    Code code = assembleCode(input, target);
    if (isa::isVectorAlu(isa::getOpInfo(code.insts[0].op).format)) code.insts[0].form = isa::Form::E64;
    shrinkInstructions(code, target);
    EXPECT_EQ(printAssembly(code, target),
              printAssembly(assembleCode(expected ? expected : input, target), target));
  }
}

TEST(DualIssue, PairsInstructionsWithoutPortConflict) {
  expectEdits(formVopdPairs, "gfx1100", R"(
   -v_and_b32 v0, v4, v11
    s_add_i32 s0, s1, s2
   -v_mul_f32 v1, v12, v9
   +v_dual_mul_f32 v1, v9, v12 :: v_dual_and_b32 v0, v4, v11)");
}

TEST(DualIssue, RequiresDifferentSourceParityOnGfx11) {
  const std::string sameParitySources = "v_add_f32 v0, v4, v8\nv_mul_f32 v1, v6, v10";
  for (const char* processor : {"gfx1100", "gfx1150", "gfx11-generic"})
    expectEdits(formVopdPairs, processor, sameParitySources);
  expectEdits(formVopdPairs, "gfx1200", R"(
   -v_add_f32 v0, v4, v8
   -v_mul_f32 v1, v6, v10
   +v_dual_add_f32 v0, v4, v8 :: v_dual_mul_f32 v1, v6, v10)");
  expectEdits(formVopdPairs, "gfx1200", "v_add_f32 v0, v8, v8\nv_mul_f32 v1, v6, v8");
}

TEST(DualIssue, RewritesMoveAsAddToAvoidPortConflict) {
  expectEdits(formVopdPairs, "gfx1100", R"(
   -v_mov_b32 v0, v4
   -v_mov_b32 v1, v8
   +v_dual_mov_b32 v0, v4 :: v_dual_add_nc_u32 v1, 0, v8)");
}

TEST(DualIssue, HoistsLaterInstructionIfEarlierResultIsUsed) {
  expectEdits(formVopdPairs, "gfx1100", R"(
   -v_mov_b32 v0, v4
   +v_dual_mov_b32 v0, v4 :: v_dual_mov_b32 v1, v5
    v_xor_b32 v2, v0, v0
   -v_mov_b32 v1, v5)");
}

TEST(DualIssue, DoesNotPairConflictingInstructions) {
  for (const char* text :
       {"v_mov_b32 v0, v4\nv_mov_b32 v2, v5", "v_fmaak_f32 v0, v4, v6, 0x111\nv_mov_b32 v1, v8",
        "v_mov_b32 v0, v5\nv_mov_b32 v1, v0", "v_mov_b32 v0, 0x111\nv_mov_b32 v1, 0x222",
        "v_and_b32 v0, v4, v5\nv_and_b32 v1, v6, v7", "v_and_b32 v0, v1, v4\nv_mov_b32 v1, v6",
        "v_mov_b32 v0, v4\ns_mov_b32 exec_lo, 0\nv_mov_b32 v1, v5",
        "v_mov_b32 v0, s0\ns_add_i32 s0, s0, 1\nv_mov_b32 v1, s0",
        "v_cndmask_b32 v0, s0, v4, vcc_lo\nv_mov_b32 v1, s1", "v_cndmask_b32 v0, s0, v4, vcc_lo\nv_mov_b32 v1, 0"})
    expectEdits(formVopdPairs, "gfx1100", text);
  expectEdits(formVopdPairs, "gfx1100 +wavefrontsize64", "v_mov_b32 v0, v4\nv_mov_b32 v1, v5");
}

TEST(Clauses, GroupsConsecutiveAccessesOfSameKind) {
  expectEdits(formClauses, "gfx1100", R"(
   +s_clause 1
    global_load_b32 v2, v[0:1], off
    scratch_load_b32 v3, v0, off
    global_store_b32 v[0:1], v9, off
   +s_clause 2
    s_load_b32 s2, s[0:1], 0
    s_load_b32 s3, s[0:1], 0
    s_load_b32 s0, s[0:1], 0)");
  expectEdits(formClauses, "gfx1010", "s_load_dword s2, s[0:1], 0\ns_load_dword s0, s[0:1], 0");
}

TEST(AluDelays, EncodesTwoDependencesPerDelay) {
  expectEdits(insertAluDelays, "gfx1100", R"(
    v_mov_b32 v0, 0
    v_rcp_f32 v1, v9
    v_mov_b32 v2, 0
   +s_delay_alu instid0(VALU_DEP_2) | instskip(SKIP_1) | instid1(TRANS32_DEP_1)
    v_mov_b32 v3, v0
    s_mov_b32 s0, 0
    v_mov_b32 v4, v1
    s_mov_b32 s1, 0
   +s_delay_alu instid0(SALU_CYCLE_1)
    v_mov_b32 v5, s1)");
}

Code relaxBranchOverNops(const char* branch, size_t nopCount, const Target& target) {
  Code code = assembleCode(std::string(branch) + " end\nend:\ns_endpgm", target);
  code.insts.insert(code.insts.begin() + 1, nopCount, {.op = isa::Op::s_nop});
  code.longBranchSgpr = PhysicalRegister::makeSgpr(8);
  relaxBranches(code, target);
  return code;
}

TEST(Branches, ExpandsOnlyOutOfRangeBranches) {
  const Target target = parseTestTarget("gfx942");
  EXPECT_FALSE(relaxBranchOverNops("s_cbranch_scc0", 32767, target).usesLongBranchSgpr);
  Code code = relaxBranchOverNops("s_cbranch_scc0", 32768, target);
  EXPECT_TRUE(code.usesLongBranchSgpr);
  EXPECT_EQ(code.insts[3].symbol, 0U);
  EXPECT_EQ(code.insts[3].literal, 1U);
  std::erase_if(code.insts, [](const isa::Inst& inst) { return inst.op == isa::Op::s_nop; });
  EXPECT_EQ(printAssembly(code, target), R"(s_cbranch_scc1 .L2
s_getpc_b64 s[8:9]
.L1:
s_add_u32 s8, s8, (.L0-.L1)&4294967295
s_addc_u32 s9, s9, (.L0-.L1)>>32
s_setpc_b64 s[8:9]
.L2:
.L0:
s_endpgm
)");
}

TEST(Branches, PadsOffset0x3fOnGfx1010) {
  EXPECT_EQ(relaxBranchOverNops("s_branch", 0x3f, parseTestTarget("gfx1010")).insts.size(), 0x40U + 3);
  EXPECT_EQ(relaxBranchOverNops("s_branch", 0x3e, parseTestTarget("gfx1010")).insts.size(), 0x3eU + 3);
  EXPECT_EQ(relaxBranchOverNops("s_branch", 0x3f, parseTestTarget("gfx1030")).insts.size(), 0x3fU + 3);
}

}  // namespace
}  // namespace riptide::gcn
