// Tests non-canonical syntax and diagnostics of the assembler, and invalid input to the encoder and the decoder.
#include <gtest/gtest.h>

#include <random>

#include "isa/assembler/parser.h"
#include "isa/encoding/decoder.h"
#include "isa/encoding/encoder.h"
#include "isa/syntax/printer.h"
#include "support/error.h"

namespace riptide::isa {
namespace {

Target makeGcnTarget(std::string_view processor) { return makeTarget("amdgcn", processor, ""); }

/// Parses and prints `text`. Returns the printed instructions, or the parser's error message.
std::string parseAndPrint(std::string_view processor, std::string_view text) try {
  const Target target = makeGcnTarget(processor);
  std::string out;
  for (const Inst& inst : parseAssembly(text, target).insts) {
    if (!out.empty() && inst.form != Form::DualY) out += "\n";
    print(out, inst, target);
  }
  return out;
} catch (const Error& error) {
  return error.what();
}

struct TestCase {
  const char* processor;
  const char* text;
  const char* expected;
};

TEST(Assembler, ParsesNonCanonicalSyntax) {
  const TestCase cases[] = {
      {"gfx942", "V_PERM_B32 v1, 0, v2, v3;", "v_perm_b32 v1, 0, v2, v3"},
      {"gfx900", "\r\n s_nop 1 ; one\r\n/* two\n lines */ s_nop 2 // three\n# four", "s_nop 1\ns_nop 2"},
      {"gfx900", "v_add_f32 v0, s0, v1", "v_add_f32_e32 v0, s0, v1"},
      {"gfx900", "v_add_f32 v0, v1, s0", "v_add_f32_e64 v0, v1, s0"},
      {"gfx900", "v_add_f32 v0, neg(abs(v1)), -0.5", "v_add_f32_e64 v0, -|v1|, -0.5"},
      {"gfx900", "v_cmp_eq_u32 1, v[2]", "v_cmp_eq_u32_e32 vcc, 1, v2"},
      {"gfx900", "s_mov_b32 s0, (1 << 4) + 2 * 3 - 0b11 + 010", "s_mov_b32 s0, 27"},
      {"gfx900", "s_mov_b32 s0, 0x3f800000", "s_mov_b32 s0, 1.0"},
      {"gfx900", "v_mul_f16 v0, 1.5, v0", "v_mul_f16_e32 v0, 0x3e00, v0"},
      {"gfx900", "s_waitcnt lgkmcnt(0) & vmcnt_sat(99)", "s_waitcnt lgkmcnt(0)"},
      {"gfx900", "s_add_u32 s0, s0, f@rel32@lo+4", "s_add_u32 s0, s0, symbol0@rel32@lo+4"},
      {"gfx900", "top: s_cbranch_scc0 1f\n1: s_branch top\ns_branch 1b",
       ".L0:\ns_cbranch_scc0 .L1\n.L1:\ns_branch .L0\ns_branch .L1"},
      {"gfx803", "v_add_u32 v0, vcc, v1, v2", "v_add_u32_e32 v0, vcc, v1, v2"},
      {"gfx1100", "v_add_u32 v0, v1, v2", "v_add_nc_u32_e32 v0, v1, v2"},
      {"gfx1100", "global_load_dword v0, v[2:3], off", "global_load_b32 v0, v[2:3], off"},
      {"gfx1100", "v_add_f16 v200.h, v1, v2", "v_add_f16_e64 v200.h, v1.l, v2.l"},
      {"gfx1100", "v_dual_mov_b32 v0, 1 :: v_dual_add_f32 v1, v2, v3",
       "v_dual_mov_b32 v0, 1 :: v_dual_add_f32 v1, v2, v3"},
  };
  for (const TestCase& testCase : cases)
    EXPECT_EQ(parseAndPrint(testCase.processor, testCase.text), testCase.expected);
}

TEST(Assembler, DiagnosesInvalidStatements) {
  const TestCase cases[] = {
      {"gfx900", "v_frob v0", "unknown instruction in `v_frob v0`"},
      {"gfx900", "v_fmac_f32 v0, v1, v2", "instruction is not supported on gfx900"},
      {"gfx900", "v_add_f32 v0, v1", "too few operands"},
      {"gfx900", "v_add_f32 v0, s0, s1", "constant bus (2 are read, and the limit is 1)"},
      {"gfx900", "v_fma_f32 v0, 1.5, v1, v2", "VOP3 literals are not supported"},
      {"gfx900", "s_add_u32 s0, 100, 200", "only one literal"},
      {"gfx900", "s_mov_b32 s0, v0", "invalid operand kind"},
      {"gfx900", "s_mov_b64 s[1:2], 0", "not aligned to 2 for a pair or to 4 for a wider tuple (dst0 is s[1:2])"},
      {"gfx900", "s_mov_b32 s102, 0", "scalar register is not supported"},
      {"gfx900", "v_mov_b32 v256, 0", "out of range"},
      {"gfx900", "v_mov_b32 v0, 0x100000000", "does not fit"},
      {"gfx900", "v_mov_b32 v0, 1/0", "division by zero"},
      {"gfx900", "v_and_b32 v0, -v1, v2", "does not support neg or abs modifiers (src0 is v1)"},
      {"gfx900", "global_load_dword v0, v[2:3], off offset:4096",
       "offset is out of range (4096 is not between -4096 and 4095)"},
      {"gfx900", "global_load_dwordx2 v0, v[2:3], off", "wrong width (dst0 is v0, expected dword count 2)"},
      {"gfx900", "s_branch nowhere", "'nowhere' is not defined"},
      {"gfx900", "a:\na:", "defined twice"},
      {"gfx900", ".byte 1", "does not encode an instruction"},
      {"gfx900", ".text", "only data directives"},
      {"gfx942", "v_add_f64 v[1:2], v[2:3], v[4:5]", "even"},
      {"gfx1100", "v_dual_mov_b32 v0, v4 :: v_dual_mov_b32 v1, v8", "same bank"},
  };
  for (const TestCase& testCase : cases) {
    const std::string message = parseAndPrint(testCase.processor, testCase.text);
    EXPECT_NE(message.find(testCase.expected), std::string::npos) << testCase.text << ": " << message;
  }
  EXPECT_NE(parseAndPrint("gfx900", "s_nop " + std::string(100000, '(')).find("nested more than"),
            std::string::npos);
}

TEST(Encoder, RejectsUnencodableOperandsAndModifiers) {
  const Target target = makeGcnTarget("gfx942");
  const Inst add = parseAssembly("v_add_f32 v0, v1, v2", target).insts.at(0);
  Inst invalidInsts[] = {add, add, add, add, add, add};
  invalidInsts[0].src[1] = makeSgpr(0);
  invalidInsts[1].src[0].mods = mod::kNeg;
  invalidInsts[2].fields.flags = flag::kClamp;
  invalidInsts[3].src[1] = {};
  invalidInsts[4].dst[0].code = reg::kAgpr0;
  invalidInsts[5].op = Op::v_mac_f32;
  uint8_t bytes[kMaxInstBytes];
  EXPECT_EQ(encodeInst(add, target, bytes), 4U);
  for (const Inst& inst : invalidInsts)
    EXPECT_THROW(encodeInst(inst, target, bytes), InternalError) << formatInst(inst, target);
}

TEST(Printer, PrintsLabelDifference) {
  const Target target = makeGcnTarget("gfx942");
  Inst add = parseAssembly("s_add_u32 s0, s0, 100", target).insts.at(0);
  add.fixup = Fixup::LabelHi;
  add.symbol = 7;
  add.literal = 3;
  EXPECT_EQ(formatInst(add, target), "s_add_u32 s0, s0, (.L7-.L3)>>32");
}

TEST(Decoder, HandlesRandomBytes) {
  std::mt19937 random(1);
  for (const char* processor : {"gfx600", "gfx803", "gfx950", "gfx1030", "gfx1100", "gfx1201"}) {
    const Target target = makeGcnTarget(processor);
    const Decoder decoder(target);
    unsigned decodedCount = 0;
    for (unsigned iteration = 0; iteration < 100000; ++iteration) {
      std::vector<uint8_t> bytes(1 + random() % kMaxInstBytes);
      for (uint8_t& byte : bytes) byte = uint8_t(random());
      const std::optional<DecodedInst> decoded = decoder.decodeInst(bytes);
      if (!decoded) continue;
      ++decodedCount;
      ASSERT_LE(decoded->byteCount, bytes.size());
      ASSERT_FALSE(formatInst(decoded->insts[0], target).empty());
    }
    EXPECT_GT(decodedCount, 10000U) << processor;
  }
}

}  // namespace
}  // namespace riptide::isa
