"""Rounding of narrow floating-point types, wide integer arithmetic and constant operands."""

import math
from fractions import Fraction

from harness.ir import make_ir_loader
from harness.kernels import KernelTest
from harness.launch import get_float_bits

load_ir = make_ir_loader(__file__)


def round_to_precision(value, precision):
    """Rounds `value` to `precision` significand bits, and returns its single-precision encoding."""
    ulp = Fraction(2) ** (math.frexp(value)[1] - precision)
    return get_float_bits(round(value / ulp) * ulp)


class ArithmeticTest(KernelTest):
    def test_16_bit_fma_rounds_once(self):
        """Either the product is a tie that a tiny addend breaks, or adding a large addend gives almost a tie."""
        for float_type, precision, addend in (("half", 11, 2048), ("bfloat", 8, 2**20)):
            unit_scale = 2 ** (precision - 1)
            cases = [
                (1.5 * sign, unit_scale + ulp_count, 1, tie_breaker * 2**-24)
                for sign in (1, -1)
                for ulp_count in (1, 3)
                for tie_breaker in (1, 0, -1)
            ]
            cases += [
                (
                    sign * (1 + 1 / unit_scale),
                    1 - 1 / unit_scale,
                    addend / unit_scale / 2,
                    addend * (1 + ulp_count / unit_scale),
                )
                for sign in (1, -1)
                for ulp_count in (1, 2)
            ]
            rows = [(x * scale, y, z) for x, y, scale, z in cases]
            table = ", ".join("<3 x float> <float %.30e, float %.30e, float %.30e>" % row for row in rows)

            def compute_expected(lane, _):
                x, y, z = map(Fraction, rows[lane % len(rows)])
                return round_to_precision(x * y + z, precision)

            body = load_ir("fma_body.ll", row_count=len(rows), float_type=float_type)
            self.assert_kernel_output(
                body,
                compute_expected,
                definitions=f"@rows = internal addrspace(4) constant [{len(rows)} x <3 x float>] [{table}]",
            )

    def test_integer_to_bfloat_conversion_rounds_once(self):
        """The inputs are rounding ties, and the integers 1 below and 1 above them."""
        for width, cast, sign in ((32, "uitofp", 1), (32, "sitofp", -1), (64, "sitofp", 1), (100, "sitofp", -1)):
            body = load_ir(
                "integer_to_bfloat_body.ll", extend="zext" if width > 32 else "bitcast", bias=sign * 400,
                shift=width - 10, width=width, cast=cast,
            )
            self.assert_kernel_output(
                body, lambda lane, x: round_to_precision(((lane + sign * 400) << width - 10) - 1 + lane % 3, 8)
            )

    def test_same_sgpr_pair_in_both_source_operands(self):
        body = """
            %low = zext i32 %n to i64
            %bits = or i64 %low, 4611686018427387904
            %d = bitcast i64 %bits to double
            %minus = fneg double %d
            %greater = fcmp ogt double %d, %minus
            %r = select i1 %greater, i32 %x, i32 0"""
        self.assert_kernel_output(body, lambda lane, x: x)

    def test_unsigned_division_from_16_to_96_bits(self):
        for width in (16, 32, 64, 96):
            body = load_ir("division_body.ll", width=width)
            self.assert_kernel_output(body, lambda lane, x: x**3 % 2**width // (lane | 129) % 1000)


class ConstantFoldingTest(KernelTest):
    def test_funnel_shift_amount_wider_than_64_bits(self):
        shift_amount = 2**83 - 1
        body = f"""
            %w = zext i32 %x to i96
            %rotated = call i96 @llvm.fshr.i96(i96 %w, i96 %w, i96 {shift_amount})
            %high = lshr i96 %rotated, 64
            %r = trunc i96 %high to i32"""
        self.assert_kernel_output(body, lambda lane, x: (x << 96 | x) >> shift_amount % 96 >> 64 & 0xFFFFFFFF)

    def test_fabs_and_fpext_of_constant_denormal_half(self):
        body = load_ir("constant_half_body.ll")
        self.assert_kernel_output(body, lambda lane, x: get_float_bits(55 * 2**-24))
