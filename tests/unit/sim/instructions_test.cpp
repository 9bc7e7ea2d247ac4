// Runs short assembly programs and checks a result register. The expected values are derived from the ISA manuals.
#include "run_program.h"

namespace riptide::sim {
namespace {

TEST(Instructions, ExecutesScalarAluOperations) {
  expectResults({
      {"gfx900", "s_add_u32 s0, -1, 1 | s_addc_u32 s0, 5, 0 | v_mov_b32 v1, s0", 6},
      {"gfx900", "s_add_i32 s0, -1, 1 | s_cselect_b32 s0, 1, 2 | v_mov_b32 v1, s0", 2},
      {"gfx900", "s_mov_b32 s0, 0xf80 | s_bfe_i32 s0, s0, 0x80004 | v_mov_b32 v1, s0", 0xfffffff8},
      {"gfx900", "s_mov_b64 s[0:1], 0x80000000 | v_mov_b32 v1, s1", 0},
      {"gfx900", "s_ashr_i64 s[0:1], 0x80000000, 1 | v_mov_b32 v1, s1", 0xffffffff},
      {"gfx900", "s_movk_i32 s0, 0xffff | s_cmpk_eq_u32 s0, 0xffff | s_cselect_b32 s0, 1, 2 | v_mov_b32 v1, s0", 2},
      {"gfx900", "s_wqm_b32 s0, 0x10204 | v_mov_b32 v1, s0", 0xf0f0f},
      {"gfx1100", "v_mov_b32 v1, 7 | s_and_not1_saveexec_b32 s0, 1 | v_mov_b32 v1, 8", 7},
      {"gfx1201", "s_mul_f32 s0, 2.0, 4.0 | s_cvt_u32_f32 s0, s0 | v_mov_b32 v1, s0", 8},
  });
}

TEST(Instructions, ExecutesVectorIntegerOperations) {
  expectResults({
      {"gfx900", "v_sub_u32_e64 v1, v0, 5 clamp", 0},
      {"gfx900", "v_add_co_u32 v1, vcc, -3, v0 | v_mov_b32 v1, vcc_lo", 0xfffffff8},
      {"gfx1100", "v_mov_b32 v2, 0x44332211 | v_mov_b32 v3, 0x88776655 | v_perm_b32 v1, v3, v2, 0x0c0b0500",
       0x00ff6611},
      {"gfx1100", "v_mad_i64_i32 v[0:1], null, -2, 3, 0", 0xffffffff},
      {"gfx1100", "v_mov_b32 v2, 0xff02 | v_dot4_i32_iu8 v1, v2, v2, 1 neg_lo:[1,0,0]", uint32_t(-250)},
      {"gfx950", "v_bitop3_b32 v1, 12, 10, 9 bitop3:0xca", 9},
      {"gfx1100", "v_mov_b32 v1, 1 | v_mov_b32 v2, 2 | v_dual_mov_b32 v2, v1 :: v_dual_mov_b32 v1, v2", 2},
  });
}

TEST(Instructions, PreservesOrZeroesOtherHalfOf16BitResult) {
  expectResults({
      {"gfx803", "v_mov_b32 v1, -1 | v_mad_u16 v1, 2, 3, 4", 10},
      {"gfx900", "v_mov_b32 v1, -1 | v_add_u16 v1, 2, v0", 2},
      {"gfx900", "v_mov_b32 v1, -1 | v_mad_u16 v1, 2, 3, 4", 0xffff000a},
      {"gfx1030", "v_mov_b32 v1, -1 | v_add_nc_u16 v1, 2, v0", 0xffff0002},
      {"gfx1100", "v_mov_b32 v1, 0x3c00 | v_add_f16 v1.h, v1.l, v1.l", 0x40003c00},
      {"gfx900", "v_mov_b32 v1, 0x1234 | v_mad_mixhi_f16 v1, 2.0, 2.0, 0", 0x44001234},
  });
}

TEST(Instructions, AppliesFloatModesAndModifiers) {
  expectResults({
      {"gfx1100", "v_mul_f32 v1, 1.0, v0", 3, 3},
      {"gfx1100", "s_denorm_mode 0 | v_mul_f32 v1, 1.0, v0", 0, 3},
      {"gfx1100", "s_round_mode 1 | v_add_f32 v1, 1.0, v0", 0x3f800001, 1},
      {"gfx1100", "s_round_mode 10 | v_cvt_f32_u32 v1, v0", 0},
      {"gfx1100", "s_round_mode 10 | v_cvt_f64_u32 v[0:1], v0", 0},
      {"gfx1100", "v_fma_f32 v1, 2.0, -2.0, 0.5 clamp", 0},
      {"gfx1100", "v_add_f32_e64 v1, 2.0, 1.0 div:2", 0x3fc00000},
      {"gfx900", "v_add_f32_e64 v1, 2.0, 1.0 div:2", 0x40400000},
      {"gfx900", "v_mov_b32 v1, 1.0 | v_max_f32 v1, 0x7f800001, v1", 0x7fc00001},
      {"gfx900", "v_mov_b32 v1, 1.0 | v_max_f32 v1, 0x7fc00000, v1", 0x3f800000},
      {"gfx1201", "v_minimum_f32 v1, 0x7fc00000, 1.0", 0x7fc00000},
      {"gfx1100", "v_cos_f32 v1, 0.5", 0xbf800000},
      {"gfx1100", "v_add_f64 v[0:1], 0x40080000, 1.0", 0x40100000},
      {"gfx1100", "v_mov_b32 v2, 0x40003c00 | v_pk_add_f16 v1, v2, v2 op_sel:[1,0] neg_hi:[0,1]", 0x4200},
      {"gfx942", "v_mov_b32 v2, 1.0 | v_mov_b32 v3, 2.0 | v_pk_mul_f32 v[0:1], v[2:3], 4.0 op_sel_hi:[1,0]",
       0x41000000},
      {"gfx942", "v_mov_b32 v1, -1 | v_cvt_pk_fp8_f32 v1, 1.0, -2.0", 0xffffc840},
      {"gfx1201", "v_mov_b32 v1, 0x3800 | v_cvt_f32_fp8 v1, v1 byte_sel:1", 0x3f800000},
  });
}

TEST(Instructions, ReadsInlineConstantsInPackedSources) {
  const std::string halves = "v_mov_b32 v1, 0 | v_mov_b32 v2, 0x42003c00 | ";   // 1.0 and 3.0
  const std::string bfloats = "v_mov_b32 v1, 0 | v_mov_b32 v2, 0x40403f80 | ";  // 1.0 and 3.0
  expectResults({
      {"gfx1201", halves + "v_dot2_f16_f16 v1, v2, 2.0, 0", 0x4800},
      {"gfx1100", halves + "v_dot2_f16_f16 v1, v2, 2.0, 1.0", 0x4880},
      {"gfx1100", bfloats + "v_dot2_bf16_bf16 v1, v2, v2, 1.0", 0x4130},
      {"gfx1100", bfloats + "v_dot2_f32_bf16 v1, v2, 2.0, 1.0", 0x41100000},
      {"gfx1100", halves + "v_dot2acc_f32_f16 v1, 2.0, v2", 0x41000000},
      {"gfx1030", halves + "v_dot2_f32_f16 v1, 2.0, v2, 0", 0x40000000},
      {"gfx1030", halves + "v_pk_add_f16 v1, 2.0, v2", 0x42004200},
  });
}

TEST(Instructions, UnfusedMixFlushesHalfDenormals) {
  expectResults({
      {"gfx900", "v_mad_mix_f32 v1, v0, 1.0, 0 op_sel_hi:[1,0,0]", 0, 1},
      {"gfx906", "v_fma_mix_f32 v1, v0, 1.0, 0 op_sel_hi:[1,0,0]", 0x33800000, 1},
  });
}

TEST(Instructions, ExecutesCrossLaneOperations) {
  expectResults({
      {"gfx900", "v_mov_b32 v1, 99 | v_mov_b32_dpp v1, v0 row_shr:1", 99, 16},
      {"gfx900", "v_mov_b32 v1, 99 | v_mov_b32_dpp v1, v0 row_shr:1 bound_ctrl:1", 0, 16},
      {"gfx900", "v_add_u32_dpp v1, v0, v0 row_bcast:31 row_mask:0xc", 71, 40},
      {"gfx1100", "v_mov_b32_dpp v1, v0 dpp8:[7,6,5,4,3,2,1,0]", 14, 9},
      {"gfx1100", "s_mov_b32 s0, 0x50 | v_permlanex16_b32 v1, v0, s0, 0", 21, 1},
      {"gfx900", "v_lshlrev_b32 v2, 2, v0 | ds_bpermute_b32 v1, v2, v0 offset:132", 35, 2},
      {"gfx900", "ds_swizzle_b32 v1, v0 offset:0x401f", 51, 35},
      {"gfx900", "s_mov_b32 s0, 0x55555555 | v_mbcnt_lo_u32_b32 v1, s0, 0 | v_mbcnt_hi_u32_b32 v1, -1, v1", 24, 40},
      {"gfx900",
       "v_mov_b32 v1, 0x1280 | v_mov_b32_sdwa v1, sext(v1) dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE "
       "src0_sel:BYTE_0",
       0xff801280},
      {"gfx900", "v_mov_b32 v5, 7 | s_set_gpr_idx_on 3, gpr_idx(SRC0) | v_mov_b32 v1, v2 | s_set_gpr_idx_off", 7},
      {"gfx1100", "s_mov_b32 m0, 1 | v_movreld_b32 v0, 9", 9},
  });
}

TEST(Instructions, ComputesMatrixProducts) {
  // A[i][k] is the index of the lane that holds it, and B is all ones. The checked result is row 1 on CDNA and row
  // 3 on gfx11.
  expectResults({
      {"gfx942",
       "v_cvt_f32_u32 v4, v0 | v_mov_b32 v5, 1.0 | v_mfma_f32_16x16x4_f32 v[0:3], v4, v5, 0 | v_cvt_u32_f32 v1, v1",
       1 + 17 + 33 + 49},
      {"gfx1100",
       "v_mov_b32 v8, v0 | v_mov_b32 v9, 0 | v_mov_b32 v10, 0x11111111 | v_mov_b32 v11, v10 | "
       "v_wmma_i32_16x16x16_iu4 v[0:7], v[8:9], v[10:11], 2",
       3 + 2, 16},
  });
}

TEST(Instructions, ExecutesMemoryAccesses) {
  const std::string buffer = "s_mov_b64 s[0:1], 0x1000 | s_mov_b32 s2, 8 | s_mov_b32 s3, 0x30000000 | ";
  expectResults({
      {"gfx1100",
       "v_mov_b32 v1, -1 | v_mov_b32 v2, 0x1000 | v_mov_b32 v3, 0 | global_load_d16_hi_u8 v1, v[2:3], off",
       0x11ffff},
      {"gfx942",
       "v_mov_b32 v1, -1 | v_mov_b32 v2, 0x1000 | v_mov_b32 v3, 0 | global_load_ubyte_d16_hi v1, v[2:3], off",
       0x110000},
      {"gfx1100", buffer + "buffer_load_b64 v[0:1], off, s[0:3], 0", 0x11111111},
      {"gfx1100", buffer + "buffer_load_b64 v[0:1], off, s[0:3], 0 offset:4", 0},
      {"gfx1100", "v_mov_b32 v2, 0 | ds_store_b32 v2, v2 | ds_add_rtn_u32 v1, v2, v0", 10, 5},
      {"gfx900",
       "v_mov_b32 v2, 0 | v_mov_b32 v3, 9 | ds_write_b32 v2, v2 | ds_cmpst_b32 v2, v2, v3 | ds_read_b32 v1, v2", 9},
      {"gfx1100",
       "scratch_store_b32 off, v0, off offset:6 | s_mov_b64 s[0:1], src_private_base | v_mov_b32 v2, 6 | "
       "v_mov_b32 v3, s1 | flat_load_b32 v1, v[2:3]",
       5, 5},
  });
}

TEST(Instructions, FaultMessageIncludesInstruction) {
  const std::pair<const char*, const char*> kFaultCases[] = {
      {"v_mov_b32_e32 v32, 0", "v32 is out of range: the kernel declares 32 VGPRs"},
      {"ds_load_b32 v1, v0 offset:500", "of the LDS, which has 512 bytes"},
      {"scratch_load_b32 v1, off, off offset:64", "byte 64 of scratch memory"},
      {"global_load_b32 v1, v0, s[0:1]", "out-of-bounds access"},
      {"s_trap 2", "trapped"},
      {"s_branch 65535", "the limit of 1000 instructions is exceeded"},
  };
  for (const auto& [text, message] : kFaultCases) {
    try {
      runProgram("gfx1100", text);
      ADD_FAILURE() << text << " did not fault";
    } catch (const Fault& fault) {
      EXPECT_TRUE(containsSubstring(fault.what(), message) && containsSubstring(fault.what(), text))
          << fault.what();
    }
  }
}

TEST(Instructions, ComputesMaskedQuadSad) {
  // Byte i of the first source is i + 1. The zero bytes of the reference are masked.
  expectResults(
      {{"gfx900",
        "v_mov_b32 v8, 0x04030201 | v_mov_b32 v9, 0x08070605 | v_mov_b32 v10, 0x01000001 | v_mov_b32 v5, 100 | "
        "v_mqsad_u32_u8 v[0:3], v[8:9], v10, v[4:7]",
        100 + 1 + 4}});
}

TEST(Instructions, HandlesSwizzledBuffersAndTfeStatus) {
  // Swizzled, with a stride of 16 bytes and an index stride of 8.
  const std::string swizzled =
      "s_mov_b32 s0, 0x1000 | s_mov_b32 s1, 0x80100000 | s_mov_b32 s2, 64 | s_mov_b32 s3, 0 | ";
  // Index 9 and offset 4 are at byte 8 * 16 + 8 * 4 + 4.
  expectResults({
      {"gfx900",
       swizzled + "buffer_store_dword v0, v0, s[0:3], 0 idxen offset:4 | s_mov_b32 s1, 0 | v_mov_b32 v2, 164 | "
                  "global_load_dword v1, v2, s[0:1]",
       9},
      {"gfx900", swizzled + "v_mov_b32 v1, 5 | buffer_load_dword v[0:1], off, s[0:3], 0 tfe", 0},
  });
  expectFault("gfx900", swizzled + "buffer_load_dwordx2 v[0:1], off, s[0:3], 0", "elements of 4 bytes");
}

TEST(Instructions, ExecutesGdsAndGwsOperations) {
  const std::string prologue = "s_mov_b32 m0, 64 | v_mov_b32 v2, 0 | v_mov_b32 v3, 5 | ";
  const std::string add = "ds_add_u32 v2, v3 gds | ds_read_b32 v1, v2 gds";
  expectResults({
      {"gfx900", prologue + add, 64 * 5},
      {"gfx1100", prologue + add, 5},
      {"gfx900", prologue + "ds_append v1 gds | ds_append v1 gds", 64, 7},
      {"gfx900", prologue + "ds_ordered_count v1, v3 offset:4 gds | ds_ordered_count v1, v3 offset:4 gds", 5},
      {"gfx1100",
       prologue + "ds_sub_gs_reg_rtn v[0:1], v3 offset:32 gds | ds_add_gs_reg_rtn v[0:1], v3 offset:32 gds",
       0xffffffff},
      {"gfx900", prologue + "ds_gws_sema_br v3 gds | ds_gws_sema_p gds | v_mov_b32 v1, 1", 1},
      {"gfx1201",
       "s_mov_b64 s[0:1], 0x1000 | v_mov_b32 v2, 0 | v_mov_b32 v4, 0x11111111 | v_mov_b32 v5, 2 | "
       "global_atomic_ordered_add_b64 v[0:1], v2, v[4:5], s[0:1] th:TH_ATOMIC_RETURN",
       0x11111113, 2},
      {"gfx1201", "s_get_barrier_state s0, -1 | v_mov_b32 v1, s0", 0x11},
  });
  expectFault("gfx900", prologue + "ds_gws_sema_v gds | ds_gws_sema_p gds | ds_gws_sema_p gds", "GWS resource");
}

TEST(Instructions, PushesAndPopsBvhStack) {
  // Pushes 10 and 11, and returns 13. Each later instruction gets four invalid nodes, and pops.
  const std::string push =
      "s_mov_b32 exec_lo, 1 | v_mov_b32 v2, 0 | v_mov_b32 v3, -1 | v_mov_b32 v4, 10 | v_mov_b32 v5, -1 | "
      "v_mov_b32 v6, 11 | v_mov_b32 v7, 13 | ds_bvh_stack_rtn_b32 v1, v2, v3, v[4:7] offset:8 | "
      "v_mov_b32 v4, -1 | v_mov_b32 v6, -1 | v_mov_b32 v7, -1";
  const std::string pop = " | ds_bvh_stack_rtn_b32 v1, v2, v3, v[4:7] offset:8";
  for (const char* processor : {"gfx1100", "gfx1201"})
    expectResults({{processor, push, 13},
                   {processor, push + pop, 11},
                   {processor, push + pop + pop, 10},
                   {processor, push + pop + pop + pop, 0xffffffff}});
}

/// test_sim_coverage.py checks that instruction selection produces none of the `kAssemblyOnly` instructions.
TEST(Instructions, EverySelectableInstructionHasAHandler) {
  constexpr std::string_view kAssemblyOnly[] = {
#include "assembly_only.def"
  };
  for (const Processor& processor : getProcessors()) {
    const Target target{&processor, processor.generation, processor.isa, Os::None, processor.features};
    if (target.hasFeature(Feature::Vliw)) continue;
    for (unsigned opcode = 1; opcode < isa::kOpCount; ++opcode) {
      const auto op = isa::Op(opcode);
      if (!isa::isAvailable(op, target)) continue;
      const bool isException = std::ranges::any_of(
          kAssemblyOnly, [&](std::string_view part) { return containsSubstring(isa::getOpName(op), part); });
      // The bind functions test the GDS and TFE flags, so both variants are checked.
      const isa::Format format = isa::getOpInfo(op).format;
      for (const uint32_t flags : {0U, format == isa::Format::Ds ? isa::flag::kGds : isa::flag::kTfe}) {
        DecodedInst decoded;
        decoded.inst.op = op;
        decoded.inst.fields.flags = flags;
        EXPECT_NE(bindHandler(decoded, target), isException) << processor.name << ": " << isa::getOpName(op);
      }
    }
  }
}

}  // namespace
}  // namespace riptide::sim
