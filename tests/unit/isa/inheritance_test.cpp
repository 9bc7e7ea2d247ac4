// Tests that each ISA inherits the table entries of its parent unless it overrides them.
#include <gtest/gtest.h>

#include "isa/encoding/layout/formats.h"
#include "isa/isa_names.h"
#include "isa/op.h"

namespace riptide::isa {
namespace {

TEST(Inheritance, OverridesApplyToDescendantsOnly) {
  using namespace isa_names;
  uint16_t values[kIsaCount] = {1};
  resolveOverrides(values, {Gfx11(4), Gfx8(2), Gfx90a(3)});
  const std::pair<Isa, uint16_t> expectedValues[] = {{Isa::Gfx6, 1},  {Isa::Gfx7, 1},   {Isa::Gfx8, 2},
                                                     {Isa::Gfx9, 2},  {Isa::Gfx90a, 3}, {Isa::Gfx942, 3},
                                                     {Isa::Gfx10, 1}, {Isa::Gfx11, 4},  {Isa::Gfx12, 4}};
  for (const auto& [isa, expected] : expectedValues) EXPECT_EQ(values[unsigned(isa)], expected) << unsigned(isa);
}

TEST(Inheritance, InheritsFromFollowsParentsNotReleaseOrder) {
  EXPECT_TRUE(inheritsFrom<Isa::Gfx8>(Isa::Gfx8));
  EXPECT_TRUE(inheritsFrom<Isa::Gfx8>(Isa::Gfx942));
  EXPECT_FALSE(inheritsFrom<Isa::Gfx8>(Isa::Gfx7));
  EXPECT_FALSE(inheritsFrom<Isa::Gfx8>(Isa::Gfx10));
}

TEST(Inheritance, OpcodesAreInheritedRenumberedAndRemoved) {
  const auto getOpcodeInIsa = [](Op op, Isa isa) { return getOpInfo(op).opcodes[unsigned(isa)]; };
  EXPECT_EQ(getOpcodeInIsa(Op::v_add_f32, Isa::Gfx942).getNumber(), 1U);
  EXPECT_EQ(getOpcodeInIsa(Op::v_add_f32, Isa::Gfx12).getNumber(), 3U);
  EXPECT_EQ(getOpcodeInIsa(Op::v_dot2acc_f32_f16, Isa::Gfx8).getFormat(), Format::None);
  EXPECT_EQ(getOpcodeInIsa(Op::v_dot2acc_f32_f16, Isa::Gfx11).getFormat(), Format::Vop2);
  EXPECT_EQ(getOpcodeInIsa(Op::v_dot2acc_f32_f16, Isa::Gfx12).getFormat(), Format::None);
}

TEST(Inheritance, FeatureRequirementsApplyFromAndUntilAnIsa) {
  const auto isRequiredInIsa = [](Isa isa) {
    return (getOpInfo(Op::v_pk_fmac_f16).requirement.isaMask & getIsaBit(isa)) != 0;
  };
  EXPECT_TRUE(isRequiredInIsa(Isa::Gfx9));
  EXPECT_FALSE(isRequiredInIsa(Isa::Gfx942));
  EXPECT_FALSE(isRequiredInIsa(Isa::Gfx10));
}

TEST(Inheritance, MnemonicsAreInheritedExceptByGfx11) {
  EXPECT_EQ(getMnemonic(Op::s_load_b32, Isa::Gfx942), "s_load_dword");
  EXPECT_EQ(getMnemonic(Op::s_load_b32, Isa::Gfx10), "s_load_dword");
  EXPECT_EQ(getMnemonic(Op::s_load_b32, Isa::Gfx12), "s_load_b32");
}

TEST(Inheritance, DualRowsAreInheritedAndOverridden) {
  EXPECT_EQ(getDualOpcode(Op::v_add_f32, Isa::Gfx10), std::nullopt);
  EXPECT_EQ(getDualOpcode(Op::v_add_f32, Isa::Gfx12), 4);
  EXPECT_EQ(getDualMnemonic(Op::v_max_f32, Isa::Gfx11), "v_dual_max_f32");
  EXPECT_EQ(getDualMnemonic(Op::v_max_f32, Isa::Gfx12), "v_dual_max_num_f32");
}

TEST(Inheritance, FormatLayoutsAreInheritedAndRemoved) {
  EXPECT_EQ(layout::getFormatLayout(Format::Vintrp, Isa::Gfx10).prefix, 0xc8000000U);
  EXPECT_EQ(layout::getFormatLayout(Format::Vintrp, Isa::Gfx12).byteCount, 0);
}

}  // namespace
}  // namespace riptide::isa
