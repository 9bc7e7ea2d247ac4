// Sparse and scaled matrix products, scaled conversions and transposing loads. The register positions are from the
// tables of the CDNA4 manual and, for gfx12, from AMD's matrix instruction calculator.
#include "run_program.h"
#include "sim/runtime/wave_scheduler.h"

namespace riptide::sim {
namespace {

constexpr uint16_t kVgprCount = 64;
constexpr const char* kWave64 = "+wavefrontsize64";

struct RegisterValue {
  unsigned vgpr, lane;
  uint32_t value;
};

/// Runs `text` with `inputs` in the VGPRs and 0 in all other VGPRs, and checks the `expected` values.
void expectRegisters(const char* processor, const std::string& text, std::initializer_list<RegisterValue> inputs,
                     std::initializer_list<RegisterValue> expected, const char* features = "") {
  SCOPED_TRACE(text);
  TestWave test(makeTarget("amdgcn-amd-amdhsa", processor, features), text, kVgprCount, 1024);
  std::fill_n(test.wave.vectors.get(), kVgprCount, Lanes{});
  for (const auto& [vgpr, lane, value] : inputs) test.wave.vectors[vgpr][lane] = value;
  runWaves({&test.wave, 1});
  for (const auto& [vgpr, lane, value] : expected)
    EXPECT_EQ(formatHex(test.wave.vectors[vgpr][lane]), formatHex(value)) << "v" << vgpr << " in lane " << lane;
}

uint32_t getBits(float value) { return std::bit_cast<uint32_t>(value); }

TEST(SparseMatrices, MatchesCdnaRegisterLayout) {
  // D[3][5] += A[3][22] * B[22][5]
  expectRegisters("gfx942", "v_smfmac_f32_16x16x32_f16 v[0:3], v[16:17], v[24:27], v32 abid:1",
                  {{17, 35, 0x4000'0000}, {32, 35, 2 << 14}, {27, 37, 0x4200}, {3, 5, getBits(1)}},
                  {{3, 5, getBits(7)}});
  // D[1][2] = A[1][43] * B[43][2]
  expectRegisters("gfx950", "v_smfmac_i32_32x32x64_i8 v[0:15], v[16:19], v[24:31], v32",
                  {{17, 33, 0xfe00}, {32, 33, 3 << 10}, {30, 2, 5 << 24}}, {{1, 2, uint32_t(-10)}});
}

TEST(SparseMatrices, MatchesRdnaRegisterLayout) {
  // D[9][4] = A[9][29] * B[29][4]
  expectRegisters("gfx1201", "v_swmmac_f32_16x16x32_f16 v[0:7], v[16:19], v[24:31], v32 index_key:1",
                  {{19, 25, 0x4000}, {32, 25, 0xdU << 28}, {30, 20, 0x4200'0000}}, {{1, 20, getBits(6)}});
  // D[5][3] = A[5][27] * B[27][3]
  expectRegisters("gfx1201", "v_swmmac_i32_16x16x32_iu8 v[0:3], v16, v[24:25], v32 index_key:2",
                  {{16, 53, 200 << 8}, {32, 53, 3 << 18}, {24, 51, 3 << 24}}, {{1, 35, 600}}, kWave64);
}

TEST(ScaledMatrices, AppliesFormatsAndScaleFactors) {
  // D[2][7] = A[2][85] * B[85][7], with an fp8 of 2 and an fp4 of 6.
  expectRegisters("gfx950", "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[16:23], v[24:27], 0 blgp:4",
                  {{21, 18, 0x4000}, {26, 39, 7 << 20}}, {{2, 7, getBits(12)}});
  expectRegisters("gfx950",
                  "v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[16:23], v[24:27], 0, v32, v33 op_sel:[1,0,0] "
                  "op_sel_hi:[0,1,0] blgp:4",
                  {{21, 18, 0x4000}, {26, 39, 7 << 20}, {32, 34, 129 << 8}, {33, 39, 126 << 16}},
                  {{2, 7, getBits(24)}});
  // k = 37 spans two registers: an fp6 of 7.5 and a bf6 of 28.
  expectRegisters("gfx950", "v_mfma_f32_32x32x64_f8f6f4 v[0:15], v[16:21], v[24:29], 0 cbsz:2 blgp:3",
                  {{16, 32, 3U << 30}, {17, 32, 7}, {24, 33, 3U << 30}, {25, 33, 7}}, {{0, 1, getBits(210)}});
}

TEST(ScaledConversions, MultipliesByScaleWhenWidening) {
  expectRegisters("gfx950", "v_cvt_scalef32_f32_fp8 v0, v1, 4.0 op_sel:[0,1,0]", {{1, 0, 0xc4'0000}},
                  {{0, 0, getBits(-12)}});
  // Only the exponent of the scale operand is used.
  expectRegisters("gfx950", "v_cvt_scalef32_pk_f32_fp4 v[0:1], v2, v3 op_sel:[1,0,0]",
                  {{2, 0, 0xf100}, {3, 0, getBits(-3)}}, {{0, 0, getBits(1)}, {1, 0, getBits(-12)}});
  expectRegisters("gfx950", "v_cvt_scalef32_pk_bf16_bf8 v0, v1, 0.5 op_sel:[1,0,0]", {{1, 0, 0x7c40'0000}},
                  {{0, 0, 0x7f80'3f80}});
  expectRegisters("gfx950", "v_cvt_scalef32_f16_fp8 v0, v1, 1.0 op_sel:[0,0,1]", {{0, 0, 0x1234}, {1, 0, 0x38}},
                  {{0, 0, 0x3c00'1234}});
  expectRegisters("gfx950", "v_cvt_scalef32_pk32_f32_fp6 v[0:31], v[32:37], 2.0", {{32, 0, 3U << 30}, {33, 0, 7}},
                  {{4, 0, 0}, {5, 0, getBits(15)}});
}

TEST(ScaledConversions, DividesByScaleWhenNarrowing) {
  // 2.5 is a tie between 2 and 3, and -100 saturates to -6.
  expectRegisters("gfx950", "v_cvt_scalef32_pk_fp4_f32 v0, v1, v2, 2.0 op_sel:[0,0,0,1]",
                  {{0, 0, 0x1111'1111}, {1, 0, getBits(5)}, {2, 0, getBits(-200)}}, {{0, 0, 0x11f4'1111}});
  const std::string toFp8 = "v_cvt_scalef32_pk_fp8_f32 v0, v1, v2, 0.5";
  const auto inputs = {RegisterValue{1, 0, getBits(1)}, RegisterValue{2, 0, getBits(1000)}};
  expectRegisters("gfx950", toFp8, inputs, {{0, 0, 0x7f40}});
  expectRegisters("gfx950", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1 | " + toFp8, inputs, {{0, 0, 0x7e40}});
  // The two sources alternate: 1 is element 2, and 3 is element 1.
  expectRegisters("gfx950", "v_cvt_scalef32_2xpk16_fp6_f32 v[0:5], v[16:31], v[32:47], 1.0",
                  {{17, 0, getBits(1)}, {32, 0, getBits(3)}}, {{0, 0, 0x08 << 12 | 0x14 << 6}});
}

TEST(ScaledConversions, RoundsStochastically) {
  // 2.25 rounds up to 3 if the random fraction is at least 3/4. The second element uses the next PRNG value.
  const uint32_t input = getBits(2.25);
  expectRegisters(
      "gfx950", "v_cvt_scalef32_sr_pk_fp4_f32 v0, v[2:3], v4, 1.0",
      {{2, 0, input}, {3, 0, input}, {4, 0, 0xc000'0000}, {2, 1, input}, {3, 1, input}, {4, 1, 0x6000'0000}},
      {{0, 0, 0x45}, {0, 1, 0x54}});
  expectRegisters(
      "gfx950", "v_cvt_sr_bf16_f32 v0, v1, v2",
      {{0, 0, 0x1234'0000}, {1, 0, 0x3f80'4000}, {2, 0, 0xc000'0000}, {1, 1, 0x3f80'4000}, {2, 1, 0xbfff'ffff}},
      {{0, 0, 0x1234'3f81}, {0, 1, 0x3f80}});
  expectRegisters("gfx950", "v_cvt_sr_f16_f32 v0, v1, v2 op_sel:[0,0,1]",
                  {{1, 0, 0x3f80'1000}, {2, 0, 0x8000'0000}}, {{0, 0, 0x3c01'0000}});
}

TEST(TransposingLoads, TransposesLdsData) {
  // Each lane stores v[4:7] and loads from the same address.
  const std::string store =
      "v_mbcnt_lo_u32_b32 v8, -1, 0 | v_mbcnt_hi_u32_b32 v8, -1, v8 | v_lshlrev_b32 v8, 4, v8 | "
      "ds_write_b128 v8, v[4:7] | ";
  expectRegisters("gfx950", store + "ds_read_b64_tr_b16 v[0:1], v8", {{5, 16 + 13, 0xabcd}},
                  {{1, 16 + 6, 0xabcd'0000}});
  expectRegisters("gfx950", store + "ds_read_b64_tr_b8 v[0:1], v8", {{4, 32 + 11, 0xab00}}, {{1, 32 + 9, 0xab00}});
  expectRegisters("gfx950", store + "ds_read_b64_tr_b4 v[0:1], v8", {{5, 3, 0xa0}}, {{0, 9, 0xa000}});
  expectRegisters("gfx950", store + "ds_read_b96_tr_b6 v[0:2], v8", {{4, 48 + 5, 0x3f << 6}},
                  {{0, 48 + 1, 3U << 30}, {1, 48 + 1, 0xf}});
  expectFault("gfx950", "s_mov_b64 exec, 1 | ds_read_b64_tr_b16 v[0:1], v0", "needs all lanes");
}

TEST(TransposingLoads, TransposesGlobalMemoryData) {
  const std::string store =
      "v_mbcnt_lo_u32_b32 v8, -1, 0 | v_mbcnt_hi_u32_b32 v8, -1, v8 | v_lshlrev_b32 v8, 4, v8 | "
      "s_mov_b64 s[0:1], 0x1000 | global_store_b128 v8, v[4:7], s[0:1] | ";
  expectRegisters("gfx1201", store + "global_load_tr_b128 v[0:3], v8, s[0:1]", {{5, 8 + 6, 0xabcd}},
                  {{3, 8 + 2, 0xabcd}});
  expectRegisters("gfx1201", store + "global_load_tr_b64 v0, v8, s[0:1]", {{4, 8 + 6, 0xab00}},
                  {{0, 32 + 8 + 1, 0xab'0000}}, kWave64);
}

}  // namespace
}  // namespace riptide::sim
