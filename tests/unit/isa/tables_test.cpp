// Tests the invariants of the operation tables, and the encodings of inline constants and wait counts.
#include <gtest/gtest.h>

#include <map>

#include "isa/constants.h"
#include "isa/waitcnt.h"

namespace riptide::isa {
namespace {

TEST(Tables, OpcodesAndMnemonicsAreUnique) {
  for (const Processor& processor : getProcessors()) {
    const Target target = makeTarget("amdgcn", processor.name, "");
    std::map<uint16_t, Op> opcodes;
    std::map<std::string_view, Op> mnemonics;
    for (unsigned index = 1; index < kOpCount; ++index) {
      const auto op = Op(index);
      if (!isAvailable(op, target) || getOpInfo(op).hasTrait(trait::kScaled)) continue;
      EXPECT_EQ(getOpName(opcodes.emplace(getOpcode(op, target).bits, op).first->second), getOpName(op))
          << processor.name;
      EXPECT_EQ(getOpName(mnemonics.emplace(getMnemonic(op, target.isa), op).first->second), getOpName(op))
          << processor.name;
    }
  }
}

TEST(Tables, CommutingIsAnInvolution) {
  EXPECT_EQ(getCommutedOp(Op::v_add_f32), Op::v_add_f32);
  EXPECT_EQ(getCommutedOp(Op::v_sub_f32), Op::v_subrev_f32);
  EXPECT_EQ(getCommutedOp(Op::v_cmp_nge_f32), Op::v_cmp_nle_f32);
  EXPECT_EQ(getCommutedOp(Op::s_sub_u32), Op::label);
  for (unsigned index = 1; index < kOpCount; ++index) {
    const Op commuted = getCommutedOp(Op(index));
    EXPECT_TRUE(commuted == Op::label || getCommutedOp(commuted) == Op(index)) << getOpName(Op(index));
  }
}

TEST(Tables, EveryMfmaHasAPassCount) {
  for (const char* processor : {"gfx908", "gfx90a", "gfx942", "gfx950"}) {
    const Target target = makeTarget("amdgcn", processor, "");
    for (unsigned index = 1; index < kOpCount; ++index) {
      if (!isAvailable(Op(index), target)) continue;
      const bool isMfma = getOpInfo(Op(index)).hasTrait(trait::kMfma);
      EXPECT_EQ(getMfmaPassCount(Op(index), target) != 0, isMfma) << getOpName(Op(index)) << " on " << processor;
    }
  }
}

TEST(Tables, EveryCompareHasItsCmpx) {
  const Target target = makeTarget("amdgcn", "gfx1030", "");
  for (unsigned index = 1; index < kOpCount; ++index) {
    if (!isAvailable(Op(index), target)) continue;
    const std::string_view name = getOpName(Op(index));
    const std::string expected = name.starts_with("v_cmp_") ? "v_cmpx_" + std::string(name.substr(6)) : "label";
    EXPECT_EQ(getOpName(getCmpxOp(Op(index))), expected);
  }
}

TEST(Tables, ImageLoadIsTheFirstImageOperation) {
  EXPECT_EQ(&*std::ranges::find(kOpInfos, Format::Mimg, &OpInfo::format), &getOpInfo(Op::image_load));
}

TEST(Constants, InlineConstantsRoundTrip) {
  using enum OperandType;
  const Target target = makeTarget("amdgcn", "gfx900", "");
  for (const OperandType type : {F16, Bf16, B32, F32, PkF16, PkB16, B64, F64}) {
    for (unsigned number = 0; number < OperandCode::kNumberCount; ++number) {
      const OperandCode operandCode = OperandCode::makeFromNumber(number);
      if (!operandCode.isInlineConstant()) continue;
      EXPECT_EQ(findInlineConstant(getInlineConstantValue(operandCode, type), type, target), operandCode);
    }
  }
  EXPECT_EQ(findInlineConstant(0xffffffff, B32, target), OperandCode::makeInlineInteger(-1));
  EXPECT_EQ(findInlineConstant(0xffffffff, B64, target), std::nullopt);
  EXPECT_EQ(findInlineConstant(0x3c00, F16, target), OperandCode::makeInlineFloat(2));
  EXPECT_EQ(findInlineConstant(0x3c003c00, PkF16, target), std::nullopt);
  EXPECT_EQ(findInlineConstant(0x3e22f983, F32, makeTarget("amdgcn", "gfx700", "")), std::nullopt);
  EXPECT_EQ(encodeLiteral(0x4008000000000000, F64), 0x40080000U);
  EXPECT_EQ(encodeLiteral(0x4008000000000001, F64), std::nullopt);
}

TEST(Constants, InlineConstantLookupHasNoFalseMatches) {
  using enum OperandType;
  const Target target = makeTarget("amdgcn", "gfx900", "");
  for (const auto [type, shift] : {std::pair(F16, 0), {Bf16, 0}, {PkF16, 0}, {PkF16, 16}, {F32, 16}, {F64, 48}}) {
    for (uint64_t highBits = 0; highBits <= 0xffff; ++highBits) {
      if (const std::optional<OperandCode> found = findInlineConstant(highBits << shift, type, target))
        ASSERT_EQ(getInlineConstantValue(*found, type), highBits << shift);
    }
  }
}

TEST(WaitCounts, EncodingMatchesEachGeneration) {
  EXPECT_EQ(packWaitCounts({.lgkm = 0}, Generation::Gfx8), 0x007f);
  EXPECT_EQ(packWaitCounts({.vm = 17}, Generation::Gfx9), 0x4f71);
  EXPECT_EQ(packWaitCounts({.vm = 9}, Generation::Gfx11), 0x27f7);
  for (const Generation generation : {Generation::Gfx6, Generation::Gfx9, Generation::Gfx10, Generation::Gfx11})
    EXPECT_EQ(unpackWaitCounts(packWaitCounts({13, 5, 9}, generation), generation), (WaitCounts{13, 5, 9}));
}

}  // namespace
}  // namespace riptide::isa
