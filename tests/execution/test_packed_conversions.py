"""Constant source operands of gfx950's packed conversions."""

from harness.ir import make_ir_loader
from harness.toolchain import HSA_OPTION, ToolchainTest

load_ir = make_ir_loader(__file__)

SOURCE = load_ir("fp8_conversion.ll")


class PackedConversionTest(ToolchainTest):
    def test_packed_constant_is_not_encoded_inline(self):
        """The hardware may copy an inline constant into the high half."""
        assembly = self.compile_to_assembly(SOURCE, HSA_OPTION, "-mcpu=gfx950")
        self.assertRegex(assembly, r"v_cvt_scalef32_pk_fp8_f16 v\d+, [sv]\d+,")
