// Tests hazard mitigation and errata workarounds.
#include <gtest/gtest.h>

#include "post_ra_helpers.h"
#include "support/error.h"

namespace riptide::gcn {
namespace {

struct HazardCase {
  const char* processor;
  const char* first;
  const char* mitigation;  // the expected insertion between `first` and `second`
  const char* second;
};

constexpr const char* kMfma16 = "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]";
constexpr const char* kMfma32 = "v_mfma_f32_32x32x4_2b_f16 a[0:31], v[0:1], v[2:3], a[32:63]";
constexpr const char* kWmma = "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]";
constexpr const char* kDgemm = "v_mfma_f64_16x16x4_f64 v[0:7], v[8:9], v[8:9], 0";
constexpr const char* kFp8Mfma = "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[8:15], v[8:15], v[0:3]";
constexpr const char* kFp4Mfma = "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[8:11], v[8:11], v[0:3] cbsz:4 blgp:4";
constexpr const char* kShortNsa = "image_load v0, [v2, v1, v4], s[0:7] dmask:1 dim:SQ_RSRC_IMG_3D";
constexpr const char* kLongNsa =
    "image_sample_d v0, [v6, v5, v4, v3, v2, v1], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D";
constexpr const char* kWave64 = "gfx1100 +wavefrontsize64";

constexpr HazardCase kHazardCases[] = {
    {"gfx900", "v_readfirstlane_b32 s1, v0", "+s_nop 4", "global_load_dword v1, v0, s[0:1]"},
    {"gfx900", "v_readfirstlane_b32 s2, v0", "", "global_load_dword v1, v0, s[0:1]"},
    {"gfx900", "v_readfirstlane_b32 s1, v0\ns_nop 1\ns_mov_b32 s9, 0", "+s_nop 0", "v_readlane_b32 s2, v1, s1"},
    {"gfx900", "v_cmp_eq_u32 vcc, v0, v1", "+s_nop 3", "v_div_fmas_f32 v0, v1, v2, v3"},
    {"gfx900", "v_cmp_eq_u32 vcc, v0, v1", "", "v_cndmask_b32 v0, v1, v2, vcc"},
    {"gfx942", "v_cmp_eq_u32 vcc, v0, v1", "+s_nop 1", "v_cndmask_b32 v0, v1, v2, vcc"},
    {"gfx803", "v_mov_b32 v1, 0", "+s_nop 1", "v_mov_b32_dpp v2, v1 row_shl:1"},
    {"gfx803", "v_cmpx_eq_u32 vcc, v0, v1", "+s_nop 4", "v_mov_b32_dpp v2, v1 row_shl:1"},
    {"gfx1030", "v_mov_b32 v1, 0", "", "v_mov_b32_dpp v2, v1 row_shl:1"},
    {"gfx600", "v_readfirstlane_b32 s1, v0", "+s_nop 3", "s_load_dword s2, s[0:1], 0"},
    {"gfx900", "s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0", "+s_nop 1", "s_getreg_b32 s1, hwreg(HW_REG_MODE)"},
    {"gfx900", "s_mov_b32 m0, 0", "+s_nop 0", "s_movrels_b32 s0, s1"},
    {"gfx900", "global_store_dwordx4 v[0:1], v[4:7], off", "+s_nop 0", "v_mov_b32 v7, 0"},
    {"gfx942", "global_store_dwordx4 v[0:1], v[4:7], off", "+s_nop 1", "v_mov_b32 v7, 0"},
    {"gfx942", "global_store_dwordx2 v[0:1], v[6:7], off", "", "v_mov_b32 v7, 0"},
    {"gfx942", "v_rcp_f32 v1, v0", "+s_nop 0", "v_add_f32 v2, v1, v1"},
    {"gfx942", "v_rcp_f32 v1, v0", "+s_nop 0", "global_load_lds_dword v1, s[0:1]"},
    {"gfx942", "v_mov_b32_sdwa v1, v0 dst_sel:BYTE_1", "+s_nop 0", "global_load_lds_dword v1, s[0:1]"},
    {"gfx942", "v_rcp_f32 v1, v0", "", "v_sqrt_f32 v2, v1"},
    {"gfx942", "v_mov_b32_sdwa v1, v0 dst_sel:BYTE_1", "+s_nop 0", "v_mov_b32 v2, v1"},
    {"gfx942", "v_dot2_f32_f16 v0, v1, v2, v0", "", "v_dot2_f32_f16 v0, v1, v2, v0"},
    {"gfx942", "v_dot2_f32_f16 v0, v1, v2, v0", "+s_nop 2", "v_mov_b32 v3, v0"},
    {"gfx942", "v_mov_b32 v1, 0", "+s_nop 1", kMfma16},
    {"gfx942", kMfma16, "", kMfma16},
    {"gfx942", kMfma16, "+s_nop 6", "v_accvgpr_read_b32 v0, a3"},
    {"gfx950", kMfma16, "+s_nop 7", "v_accvgpr_read_b32 v0, a3"},
    {"gfx942", kMfma32, "+s_nop 15\n+s_nop 2", "global_store_dword v[0:1], a9, off"},
    {"gfx942", kMfma32, "+s_nop 15\n+s_nop 0", kMfma16},
    {"gfx942", kMfma32, "+s_nop 14", "v_accvgpr_write_b32 a40, 0"},
    {"gfx908", "v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], a[0:3]", "+s_nop 9", "v_accvgpr_read_b32 v0, a3"},
    {"gfx942", "global_load_dword v2, v[0:1], off", "+s_nop 0", "global_load_dword v0, v[4:5], off"},
    {"gfx942 -xnack", "global_load_dword v2, v[0:1], off", "", "global_load_dword v0, v[4:5], off"},
    {"gfx942", "v_readlane_b32 s33, v0, 0", "+s_nop 2",
     "s_swappc_b64 s[30:31], s[4:5]\nscratch_load_dword v0, off, s9"},
    {"gfx900", "ds_read_b32 v1, v0\ns_waitcnt 0", "+s_nop 0", "v_mov_b32_dpp v2, v1 row_shl:1"},
    {"gfx900", "global_store_dwordx4 v[0:1], v[4:7], off", "+s_nop 0", "ds_read_b32 v7, v0"},
    {"gfx908", "v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[0:3]", "+s_nop 1",
     "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]"},
    {"gfx90a", "v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[0:3]", "+s_nop 7",
     "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]"},
    {"gfx90a", "v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[0:3]", "",
     "v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], a[0:3]"},
    {"gfx90a", "v_mfma_f32_16x16x4f32 v[0:3], v8, v9, v[4:7]", "+s_nop 10", "v_mov_b32 v4, 0"},
    {"gfx950", kFp8Mfma, "+s_nop 9", kFp4Mfma},
    {"gfx950", kFp4Mfma, "+s_nop 5", kFp8Mfma},
    {"gfx950", kFp4Mfma, "", kFp4Mfma},
    {"gfx942", kDgemm, "+s_nop 10", "v_mov_b32 v10, v0"},
    {"gfx9-4-generic", kDgemm, "+s_nop 15\n+s_nop 2", "v_mov_b32 v10, v0"},
    {"gfx9-4-generic", kMfma16, "+s_nop 7", "v_accvgpr_read_b32 v0, a3"},

    {"gfx1010", "v_writelane_b32 v2, s8, 3", "+s_nop 0", kShortNsa},
    {"gfx1010", "v_readlane_b32 s8, v2, 3", "", kShortNsa},
    {"gfx1030", "v_writelane_b32 v2, s8, 3", "", kShortNsa},
    {"gfx1030", "s_mov_b32 exec_lo, s12", "+s_nop 0", kLongNsa},
    {"gfx1030", "s_mov_b32 exec_lo, s12", "", kShortNsa},
    {"gfx1030", "v_cmpx_eq_u32 v0, v1", "+v_mov_b32 v3, v3", "v_permlane16_b32 v2, v3, s0, s1"},
    {"gfx1010", "global_store_dword v1, v0, s[0:1]\ns_waitcnt 0", "+s_waitcnt_depctr 0xff03", "s_mov_b32 s1, 0"},
    {"gfx1010", "s_mov_b32 s0, exec_lo\nv_readfirstlane_b32 s1, v0", "+s_waitcnt_depctr 0xff1e",
     "v_cmpx_eq_u32 v0, v1"},
    {"gfx1010", "ds_read_b32 v1, v0\ns_branch next\nnext:", "+s_waitcnt_vscnt null, 0",
     "flat_load_dword v2, v[4:5]"},
    {"gfx1010", "flat_load_dword v2, v[4:5]\ns_branch next\nnext:", "+s_waitcnt_vscnt null, 0",
     "ds_read_b32 v1, v0"},
    {"gfx1010", "ds_read_b32 v1, v0\nflat_load_dword v2, v[4:5]\ns_branch next\nnext:", "+s_waitcnt_vscnt null, 0",
     "global_load_dword v3, v[4:5], off"},
    {kWave64, "v_cndmask_b32 v0, 0, 1, s[2:3]\nv_mov_b32 v1, s8\ns_mov_b32 s3, 0", "+s_waitcnt_depctr 0xff9e",
     "s_mov_b32 s4, s3"},
    {kWave64, "v_cndmask_b32 v0, 0, 1, s[2:3]\ns_mov_b32 s3, 0\ns_waitcnt_depctr 0xff9e\ns_mov_b32 s3, 1",
     "+s_waitcnt_depctr 0xff9e", "s_mov_b32 s4, s3"},
    {kWave64,
     "v_cndmask_b32 v0, 0, 1, s[2:3]\ns_mov_b32 s3, 0\ns_waitcnt_depctr 0xff9e\nv_mov_b32 v1, s8\ns_mov_b32 s3, 1",
     "", "s_mov_b32 s4, s3"},
    {"gfx1200", "s_setprio 1", "+s_nop 0", "s_getreg_b32 s0, hwreg(4)"},
    {"gfx1010", "global_load_dword v1, v0, s[0:1]", "+s_waitcnt_depctr 0xff03", "s_mov_b32 s1, 0"},
    {"gfx1010", "global_load_dword v1, v0, s[0:1]\nv_mov_b32 v9, 0", "", "s_mov_b32 s1, 0"},
    {"gfx1010", "s_load_dword s2, s[0:1], 0", "+s_mov_b32 null, 0", "v_readfirstlane_b32 s0, v0"},
    {"gfx1010", "s_mov_b32 s0, exec_lo", "+s_waitcnt_depctr 0xff1e", "v_cmpx_eq_u32 v0, v1"},
    {"gfx1010", "ds_read_b32 v1, v0\ns_branch next\nnext:", "+s_waitcnt_vscnt null, 0",
     "global_load_dword v2, v[4:5], off"},
    {"gfx1010", "ds_read_b32 v1, v0", "", "global_load_dword v2, v[4:5], off"},
    {"gfx1100", "v_cmpx_eq_u32 v0, v1", "+v_mov_b32 v3, v3", "v_permlane16_b32 v2, v3, s0, s1"},
    {"gfx1100", kWmma, "", kWmma},
    {"gfx1100", kWmma, "+v_nop", "v_wmma_f32_16x16x16_f16 v[24:31], v[0:7], v[16:23], v[24:31]"},
    {"gfx1100", "v_mov_b32 v2, v1\n-lds_direct_load v1 wait_vdst:15", "+lds_direct_load v1 wait_vdst:0", ""},
    {"gfx1100", "v_rcp_f32 v1, v0\nv_rcp_f32 v3, v0", "+s_waitcnt_depctr 0x0f9f", "v_mov_b32 v2, v1"},
    {"gfx1100", "v_rcp_f32 v1, v0\nv_rcp_f32 v3, v0\nv_rcp_f32 v4, v0", "", "v_mov_b32 v2, v1"},
    {"gfx1100", "v_rcp_f32 v1, v0\nv_nop\nv_nop\nv_nop\nv_nop\nv_nop", "+s_waitcnt_depctr 0x0f9f",
     "v_dual_mov_b32 v2, v4 :: v_dual_mov_b32 v3, v1"},
    {"gfx1100", "v_rcp_f32 v1, v0\nv_nop\nv_nop\nv_nop\nv_nop\nv_nop\nv_nop", "", "v_mov_b32 v2, v1"},
    {"gfx1150", "v_rcp_f32 v1, v0", "", "v_mov_b32 v2, v1"},
    {kWave64, "v_mov_b32 v0, 0\ns_mov_b64 exec, -1\nv_mov_b32 v1, 0", "+s_waitcnt_depctr 0x0f9f",
     "v_add_f32 v2, v0, v1"},
    {kWave64, "v_mov_b32 v0, 0\nv_mov_b32 v1, 0\ns_mov_b64 exec, -1", "", "v_add_f32 v2, v0, v1"},
    {kWave64, "v_cndmask_b32 v0, 0, 1, s[2:3]\ns_mov_b32 s3, 0", "+s_waitcnt_depctr 0xff9e", "s_mov_b32 s4, s3"},
    {kWave64,
     "v_cndmask_b32 v0, 0, 1, s[2:3]\ns_mov_b32 s2, 0\ns_waitcnt_depctr 0xff9e\nv_mov_b32 v1, s8\ns_mov_b64 "
     "s[2:3], 0",
     "+s_waitcnt_depctr 0xff9e", "s_mov_b32 s4, s2"},
    {kWave64, "v_cndmask_b32 v0, 0, v1, vcc\ns_mov_b64 vcc, 0\ns_waitcnt_depctr 0xff9e\nv_cmp_eq_u32 vcc, s8, v1",
     "+s_waitcnt_depctr 0xff9d", "v_cndmask_b32 v0, 0, v1, vcc"},
    {kWave64, "v_mov_b32 v0, s3\ns_mov_b32 s3, 0", "", "s_mov_b32 s4, s3"},
    {"gfx1200", "v_mov_b32 v0, s2\ns_mov_b32 s3, 0", "+s_wait_alu 0xff9e", "s_mov_b32 s4, s3"},
    {"gfx1200", "v_mov_b32 v0, vcc_lo\nv_cmp_eq_u32 vcc_lo, v0, v1", "+s_wait_alu 0xff9d", "v_mov_b32 v0, vcc_lo"},
    {"gfx1200", "v_mov_b32 v0, s3\ns_mov_b32 s3, 0\ns_load_b32 s8, s[0:1], 0", "", "s_mov_b32 s4, s3"},
    {"gfx1200", "v_mov_b32 v0, s3\ns_mov_b32 s3, 0\nflat_load_b32 v2, v[0:1]", "+s_wait_alu 0xff9e",
     "s_mov_b32 s4, s3"},
    {"gfx1200", "s_mov_b32 s3, 0", "", "v_mov_b32 v0, s3"},
};

TEST(Hazards, InsertsMinimalMitigationForEachRule) {
  for (const HazardCase& hazard : kHazardCases)
    expectEdits(resolveHazards, hazard.processor,
                std::string(hazard.first) + "\n" + hazard.mitigation + "\n" + hazard.second + "\ns_endpgm");
}

TEST(Hazards, MitigatesPendingHazardsBeforeEpilogue) {
  expectEdits(resolveHazards, "gfx900", "v_readfirstlane_b32 s0, v0\n+s_nop 4");
  expectEdits(resolveHazards, "gfx1100", "v_rcp_f32 v0, v0\n+s_waitcnt_depctr 0x0f9f");
  expectEdits(resolveHazards, "gfx1200",
              "v_mov_b32 v0, s0\ns_mov_b32 s0, 0\n+s_wait_alu 0xff9e\n"
              "+ds_nop\n+ds_nop\n+ds_nop\n+ds_nop\n+s_wait_alu 0x0f9f");
}

TEST(Hazards, UsesMinimumDistanceOverAllPaths) {
  expectEdits(resolveHazards, "gfx900", R"(
    loop:
   +s_nop 3
    global_load_dword v1, v0, s[0:1]
    v_readfirstlane_b32 s0, v0
    s_cbranch_scc0 loop
    s_nop 7
    s_branch loop)");
}

TEST(Hazards, HandlesJoinWithMoreSourcesThanStateLimit) {
  std::string text;
  for (int path = 0; path < 100; ++path)
    text += "v_readfirstlane_b32 s" + std::to_string(path) + ", v0\ns_cbranch_scc0 join\n";
  expectEdits(resolveHazards, "gfx900",
              text + "s_endpgm\njoin:\n+s_nop 3\nglobal_load_dword v1, v0, s[98:99]\ns_endpgm");
}

TEST(Hazards, AdjustsPcRelativeAddendsAfterInsertion) {
  expectEdits(resolveHazards, "gfx1200", R"(
    s_getpc_b64 s[0:1]
   +s_wait_alu 0xff9e
   -s_add_co_u32 s0, s0, f@rel32@lo+4
   -s_add_co_ci_u32 s1, s1, f@rel32@hi+12
   +s_add_co_u32 s0, s0, f@rel32@lo+8
   +s_add_co_ci_u32 s1, s1, f@rel32@hi+16
   +s_wait_alu 0xff9e
    s_setpc_b64 s[0:1])",
              {.isEntryPoint = false});
}

void runErrataAndWaitcnts(Code& code, const Target& target) {
  applyErrataWorkarounds(code, target);
  insertWaitcnts(code, target);
}

TEST(Errata, RefreshesVcczAfterPartialWriteOrBeforeGfx8) {
  const std::string branch = "s_cbranch_vccz end\nend:";
  expectEdits(applyErrataWorkarounds, "gfx900", "s_mov_b32 vcc_lo, 0\n+s_mov_b64 vcc, vcc\n" + branch);
  expectEdits(applyErrataWorkarounds, "gfx900", "s_mov_b64 vcc, 0\n" + branch);
  expectEdits(
      runErrataAndWaitcnts, "gfx700",
      "s_load_dword s2, s[0:1], 0\ns_mov_b64 vcc, 0\n+s_waitcnt lgkmcnt(0)\n+s_mov_b64 vcc, vcc\n" + branch);
}

TEST(Errata, RelocatesShiftAmountInLastVgprFromGfx90a) {
  const std::string swaps = "+v_swap_b32 v2, v6\n+v_swap_b32 v3, v7\n";
  for (const char* processor : {"gfx90a", "gfx942", "gfx950", "gfx9-4-generic"}) {
    expectEdits(applyErrataWorkarounds, processor,
                swaps + "-v_lshlrev_b64 v[0:1], v7, v[0:1]\n+v_lshlrev_b64 v[0:1], v3, v[0:1]\n" + swaps,
                {.vgprCount = 8});
    expectEdits(applyErrataWorkarounds, processor,
                "+v_mov_b32 v6, v7\n-v_lshlrev_b64 v[6:7], v7, v[0:1]\n+v_lshlrev_b64 v[6:7], v6, v[0:1]",
                {.vgprCount = 8});
    expectEdits(applyErrataWorkarounds, processor, "v_lshlrev_b64 v[6:7], v7, v[0:1]", {.vgprCount = 9});
  }
}

TEST(Errata, PackedF32SourcesAreCommutedOnGfx950) {
  const std::string product = "v_pk_mul_f32 v[0:1], v[2:3], v[4:5] op_sel:[0,1] neg_lo:[1,0]";
  expectEdits(applyErrataWorkarounds, "gfx950",
              "-" + product + "\n+v_pk_mul_f32 v[0:1], v[4:5], v[2:3] op_sel:[1,0] neg_lo:[0,1]");
  expectEdits(applyErrataWorkarounds, "gfx942", product);
  EXPECT_THROW(
      expectEdits(applyErrataWorkarounds, "gfx950", "v_pk_fma_f32 v[0:1], v[2:3], v[4:5], v[6:7] op_sel:[0,0,1]"),
      Unsupported);
}

TEST(Errata, EnablesExportChannelXOnEarlyGfx6) {
  expectEdits(applyErrataWorkarounds, "gfx600", "-exp mrtz off, v1, off, off\n+exp mrtz v1, v1, off, off");
  expectEdits(applyErrataWorkarounds, "gfx600", "exp param0 off, v1, off, off");
  expectEdits(applyErrataWorkarounds, "gfx602", "exp mrtz off, v1, off, off");
}

TEST(Errata, GwsAndScalarCacheInvalidationsAreIsolated) {
  expectEdits(applyErrataWorkarounds, "gfx1030", "+s_nop 0\ns_dcache_inv\n+s_nop 0");
  expectEdits(runErrataAndWaitcnts, "gfx90a", "ds_gws_sema_v gds\n+s_waitcnt 0\n+s_nop 0\ns_endpgm");
}

TEST(Errata, InsertsWaitBeforeVopdWithEqualSourceParity) {
  const std::string pair = "v_dual_mov_b32 v4, v0 :: v_dual_mov_b32 v5, v2";
  expectEdits(applyErrataWorkarounds, "gfx1100", "+s_waitcnt_depctr 0x0f9f\n" + pair);
  expectEdits(applyErrataWorkarounds, "gfx1200", pair);
}

TEST(Errata, ExportsLowerThePriorityOnGfx115) {
  expectEdits(resolveHazards, "gfx1150",
              "+s_setprio 2\nexp mrt0 v0, v1, v2, v3\n+s_setprio 0\n+s_nop 0\n+s_nop 0\ns_endpgm");
}

}  // namespace
}  // namespace riptide::gcn
