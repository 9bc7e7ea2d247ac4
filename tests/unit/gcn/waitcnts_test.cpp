// Tests waitcnt insertion.
#include <gtest/gtest.h>

#include "post_ra_helpers.h"

namespace riptide::gcn {
namespace {

TEST(Waits, CountLaterOperationsOfTheSameQueue) {
  expectEdits(insertWaitcnts, "gfx942", R"(
    global_load_dword v2, v[0:1], off
    global_load_dwordx2 v[4:5], v[0:1], off
    global_store_dword v[0:1], v9, off
    ds_read_b32 v6, v0
    ds_read_b32 v7, v0
   +s_waitcnt vmcnt(2) lgkmcnt(1)
    v_add_f32 v2, v2, v6
   +s_waitcnt vmcnt(1)
    v_mov_b32 v5, 0
    s_endpgm)");
  expectEdits(insertWaitcnts, "gfx1100", R"(
    global_load_b32 v2, v[0:1], off
    global_store_b32 v[0:1], v9, off
   +s_waitcnt vmcnt(0)
    v_dual_mov_b32 v4, v1 :: v_dual_mov_b32 v5, v2
    s_endpgm)");
}

TEST(Waits, WideLiteralOverlapsNoRegister) {
  expectEdits(insertWaitcnts, "gfx1100", R"(
    ds_load_b32 v0, v7
    v_mul_f64 v[2:3], 0x40080000, v[4:5]
   +s_waitcnt lgkmcnt(0)
    v_mov_b32 v1, v0
    s_endpgm)");
}

TEST(Waits, ScalarAndPreGfx10FlatLoadsCompleteOutOfOrder) {
  expectEdits(insertWaitcnts, "gfx900", R"(
    s_load_dword s4, s[0:1], 0
    s_load_dword s5, s[0:1], 4
   +s_waitcnt lgkmcnt(0)
    v_mov_b32 v2, s4
    flat_load_dword v3, v[0:1]
    flat_load_dword v4, v[0:1]
   +s_waitcnt vmcnt(0) lgkmcnt(0)
    v_mov_b32 v2, v3
    s_endpgm)");
}

TEST(Waits, VectorLoadsOverwriteInOrderUntilGfx12) {
  expectEdits(insertWaitcnts, "gfx1100", R"(
    global_load_d16_b16 v2, v[0:1], off
    global_load_d16_hi_b16 v2, v[0:1], off
   +s_waitcnt vmcnt(0)
    ds_load_b32 v2, v0
    s_endpgm)");
  expectEdits(insertWaitcnts, "gfx1200", R"(
    global_load_b32 v2, v[0:1], off
    ds_load_b32 v3, v0
    s_load_b32 s2, s[0:1], 0
   +s_wait_loadcnt_dscnt 0
   +s_wait_kmcnt 0
    global_load_b32 v2, v3, s[2:3]
    s_endpgm)");
}

TEST(Waits, UsesMinimumCountOverAllPaths) {
  expectEdits(insertWaitcnts, "gfx1100", R"(
    global_load_b32 v2, v[0:1], off
    global_load_b32 v3, v[0:1], off
    s_cbranch_scc0 join
    global_load_b32 v4, v[0:1], off
    join:
   +s_waitcnt vmcnt(1)
    v_mov_b32 v9, v2
   +s_waitcnt vmcnt(0)
    v_mov_b32 v9, v4
    s_endpgm)");
}

TEST(Waits, PropagatesAlongBackEdgesAndHoistsToPreheader) {
  expectEdits(insertWaitcnts, "gfx1100", R"(
    ds_load_b32 v8, v0
    global_load_b32 v7, v[0:1], off
   +s_waitcnt lgkmcnt(0)
    loop:
   +s_waitcnt vmcnt(1)
    v_add_f32 v9, v2, v8
    global_load_b32 v2, v[0:1], off
    global_load_b32 v3, v[0:1], off
    s_cbranch_scc0 loop
    s_endpgm)");
}

TEST(Waits, MergesOrRemovesSoftWaitsAndPreservesExplicitWaits) {
  expectEdits(insertWaitcnts, "gfx1100", R"(
   ~s_waitcnt vmcnt(0) lgkmcnt(0)
    s_waitcnt vmcnt(0)
    global_load_b32 v2, v[0:1], off
    ds_store_b32 v0, v1
   ~s_waitcnt lgkmcnt(0)
   ~s_waitcnt_vscnt null, 0
   +s_waitcnt vmcnt(0) lgkmcnt(0)
    global_store_b32 v[0:1], v2, off
    global_load_b32 v2, v[0:1], off
    s_waitcnt vmcnt(0)
   ~s_waitcnt_vscnt null, 0
   +s_waitcnt_vscnt null, 0
    v_mov_b32 v3, v2
    s_endpgm)");
}

TEST(Waits, SoftWaitsUseTargetCounters) {
  const auto printSoftWait = [](const char* processor, unsigned kinds) {
    Code code;
    appendSoftWait(code.insts, parseTestTarget(processor), kinds);
    return printAssembly(code, parseTestTarget(processor));
  };
  EXPECT_EQ(printSoftWait("gfx942", memory::kVectorStores), "s_waitcnt vmcnt(0) (hinted)\n");
  EXPECT_EQ(printSoftWait("gfx1100", memory::kVectorStores), "s_waitcnt_vscnt null, 0x0 (hinted)\n");
  EXPECT_EQ(printSoftWait("gfx1200", memory::kScalar), "s_wait_kmcnt 0x0 (hinted)\n");
}

TEST(Waits, CalledFunctionsWaitOnEntryAndBeforeTheyReturn) {
  expectEdits(insertWaitcnts, "gfx900", R"(
   +s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_dword v2, v[0:1], off
    s_swappc_b64 s[30:31], s[4:5]
    ds_read_b32 v0, v2
   +s_waitcnt lgkmcnt(0)
    s_setpc_b64 s[30:31])",
              {.isEntryPoint = false});
}

TEST(Waits, StoresWaitForScalarLoadsOfWritableMemory) {
  expectEdits(insertWaitcnts, "gfx942", R"(
   !s_load_dword s4, s[0:1], 0
    global_store_dword v[0:1], v2, off
    s_load_dword s5, s[2:3], 0
   +s_waitcnt lgkmcnt(0)
    global_store_dword v[0:1], v2, off
    s_endpgm)");
}

TEST(Waits, LdsAccessesWaitForLoadsIntoLds) {
  expectEdits(insertWaitcnts, "gfx942", R"(
    global_load_lds_dword v[0:1], off
   +s_waitcnt vmcnt(0)
    ds_read_b32 v2, v3
    s_endpgm)");
}

TEST(Waits, DataOfExportsAndOfGfx6StoresIsReadLate) {
  expectEdits(insertWaitcnts, "gfx600", R"(
    buffer_store_dword v2, off, s[0:3], 0
    v_mov_b32 v3, v2
   +s_waitcnt expcnt(0)
    v_mov_b32 v2, 0
    exp mrt0 v0, v1, v2, v3
   +s_waitcnt expcnt(0)
    s_mov_b64 exec, 0
    s_endpgm)");
}

TEST(Waits, ExportsCompleteInOrderOnlyWithinOneType) {
  for (const std::string first : {"prim", "dual_src_blend0", "mrt0"})
    expectEdits(
        insertWaitcnts, "gfx1100",
        "exp " + first +
            " v0, off, off, off\nexp pos0 v1, off, off, off\n+s_waitcnt expcnt(0)\nv_mov_b32 v0, 0\ns_endpgm");
}

TEST(Waits, ScratchAccessesReadFlatScratch) {
  expectEdits(
      insertWaitcnts, "gfx900",
      "!s_load_dwordx2 flat_scratch, s[0:1], 0\n+s_waitcnt lgkmcnt(0)\nscratch_load_dword v0, off, s2\ns_endpgm");
}

TEST(Waits, BarrierWithoutBackOffWaitsOnAllCounters) {
  expectEdits(insertWaitcnts, "gfx908",
              "global_store_dword v[0:1], v2, off\n+s_waitcnt vmcnt(0)\ns_barrier\ns_endpgm");
  expectEdits(insertWaitcnts, "gfx90a", "global_store_dword v[0:1], v2, off\ns_barrier\ns_endpgm");
}

TEST(Waits, VgprsAreReleasedEarlyWhereTheyLimitOccupancy) {
  const std::string store = "global_store_b32 v[0:1], v2, off\n";
  expectEdits(insertWaitcnts, "gfx1100", store + "+s_nop 0\n+s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)\ns_endpgm",
              {.vgprCount = 200});
  expectEdits(insertWaitcnts, "gfx1100", store + "s_endpgm", {.vgprCount = 8});
  expectEdits(insertWaitcnts, "gfx1100", store + "scratch_store_b32 v0, v1, off\ns_endpgm", {.vgprCount = 200});
}

TEST(Waits, PropagatesThroughChainOfBackwardBranches) {
  std::string text = "s_branch b40\nb0:\n+s_waitcnt vmcnt(0)\nv_mov_b32 v3, v2\ns_endpgm\n";
  for (int block = 1; block <= 40; ++block)
    text += "b" + std::to_string(block) + ":\n" + (block == 40 ? "global_load_b32 v2, v[0:1], off\n" : "") +
            "s_branch b" + std::to_string(block - 1) + "\n";
  expectEdits(insertWaitcnts, "gfx1100", text);
}

}  // namespace
}  // namespace riptide::gcn
