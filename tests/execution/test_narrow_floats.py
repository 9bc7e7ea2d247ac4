"""Conversions between native floating-point types and the formats of 4 to 8 bits."""

import math
import struct
from dataclasses import dataclass, replace
from functools import cached_property

from harness.kernels import DEFAULT_FIXTURE, KernelTest
from harness.launch import get_float_bits, make_buffer_argument, make_dword_argument, pack_dwords

ROUNDING_MODES = ("tonearest", "tonearestaway", "towardzero", "upward", "downward")
QUIET_NAN_BITS = 0x7FC00000


@dataclass(frozen=True)
class Format:
    name: str
    exponent_bits: int
    mantissa_bits: int
    bias: int
    finite_count: int  # of the encodings without the sign bit
    has_infinity: bool = False

    @property
    def width(self):
        return 1 + self.exponent_bits + self.mantissa_bits

    @property
    def sign_bit(self):
        return 1 << self.width - 1

    @property
    def has_negative_zero(self):
        return not self.name.endswith("FNUZ")

    @cached_property
    def magnitudes(self):
        """The finite magnitudes, and the one that would follow them."""
        fields = (divmod(code, 1 << self.mantissa_bits) for code in range(self.finite_count + 1))
        return [
            (min(exponent, 1) + mantissa / 2**self.mantissa_bits) * 2.0 ** (max(exponent, 1) - self.bias)
            for exponent, mantissa in fields
        ]

    def decode_value(self, code):
        index = code % self.sign_bit
        sign = -1 if code & self.sign_bit else 1
        if index == self.finite_count and self.has_infinity:
            return sign * math.inf
        is_nan = index >= self.finite_count or (code == self.sign_bit and not self.has_negative_zero)
        return math.nan if is_nan else sign * self.magnitudes[index]

    def encode_value(self, value, mode, saturates):
        is_negative = math.copysign(1, value) < 0
        if math.isnan(value):
            return self.sign_bit - 1 if self.has_negative_zero else self.sign_bit
        index = max(i for i, magnitude in enumerate(self.magnitudes) if magnitude <= abs(value))
        if index < self.finite_count and self.magnitudes[index] != abs(value):
            midpoint = (self.magnitudes[index] + self.magnitudes[index + 1]) / 2
            rounds_up = {
                "tonearest": abs(value) > midpoint or (abs(value) == midpoint and index % 2 == 1),
                "tonearestaway": abs(value) >= midpoint,
                "towardzero": False,
                "upward": not is_negative,
                "downward": is_negative,
            }[mode]
            index = index + 1 if rounds_up else index
        if saturates or not self.has_infinity:
            index = min(index, self.finite_count - 1)
        return index | self.sign_bit if is_negative and (index or self.has_negative_zero) else index


FORMATS = (
    Format("Float8E5M2", 5, 2, 15, 124, has_infinity=True),
    Format("Float8E5M2FNUZ", 5, 2, 16, 128),
    Format("Float8E4M3", 4, 3, 7, 120, has_infinity=True),
    Format("Float8E4M3FN", 4, 3, 7, 127),
    Format("Float8E4M3FNUZ", 4, 3, 8, 128),
    Format("Float8E4M3B11FNUZ", 4, 3, 11, 128),
    Format("Float8E3M4", 3, 4, 3, 112, has_infinity=True),
    Format("Float6E3M2FN", 3, 2, 3, 32),
    Format("Float6E2M3FN", 2, 3, 1, 32),
    Format("Float4E2M1FN", 2, 1, 1, 8),
)


def make_fixture(dwords):
    """Returns a fixture with one lane for each of `dwords`."""
    arguments = (make_buffer_argument(pack_dwords(dwords)), make_dword_argument(0))
    return replace(
        DEFAULT_FIXTURE, processors=("gfx942",), levels=("-O2",), lane_inputs=list(enumerate(dwords)),
        input_arguments=arguments,
    )


def decode_float(bits):
    return struct.unpack("<f", struct.pack("<I", bits))[0]


def list_boundary_inputs(narrow):
    """Returns f32 encodings at and next to each end of the range of `narrow`, and at the ties there."""
    dwords = [1, 0x00800000, 0x7F7FFFFF, 0x7F800000]
    for index in {*range(8), *range(narrow.finite_count - 8, narrow.finite_count)}:
        lower, upper = narrow.magnitudes[index:index + 2]
        exact, tie = get_float_bits(lower), get_float_bits((lower + upper) / 2)
        dwords += [exact, exact + 1, tie - 1, tie, tie + 1]
    dwords += [bits | 1 << 31 for bits in dwords]
    return [*dwords, QUIET_NAN_BITS] if narrow.width == 8 else dwords


class NarrowFloatTest(KernelTest):
    def assert_decodes_all(self, narrow, result_type):
        conversion = {"float": "bitcast", "double": "fptrunc"}.get(result_type, "fpext")
        body = f"""
            %code = trunc i32 %x to i{narrow.width}
            %value = call {result_type} @llvm.convert.from.arbitrary.fp(i{narrow.width} %code,
                                                                        metadata !"{narrow.name}")
            %single = {conversion} {result_type} %value to float
            %bits = bitcast float %single to i32
            %is_nan = fcmp uno float %single, 0.0
            %r = select i1 %is_nan, i32 {QUIET_NAN_BITS}, i32 %bits"""
        self.assert_kernel_output(
            body, lambda lane, x: get_float_bits(narrow.decode_value(x % 2**narrow.width)),
            fixture=make_fixture(range(256)),
        )

    def test_every_encoding_converts_to_float(self):
        for narrow in FORMATS:
            self.assert_decodes_all(narrow, "float")

    def test_every_encoding_converts_to_other_types(self):
        for result_type in ("half", "bfloat", "double"):
            self.assert_decodes_all(FORMATS[0], result_type)

    def assert_encodes_boundaries(self, narrow, mode, saturates, source_type="float"):
        body = f"""
            %single = bitcast i32 %x to float
            %value = {"bitcast" if source_type == "float" else "fpext"} float %single to {source_type}
            %code = call i{narrow.width} @llvm.convert.to.arbitrary.fp({source_type} %value,
                metadata !"{narrow.name}", metadata !"round.{mode}", i1 {str(saturates).lower()})
            %r = zext i{narrow.width} %code to i32"""
        self.assert_kernel_output(
            body, lambda lane, x: narrow.encode_value(decode_float(x), mode, saturates),
            fixture=make_fixture(list_boundary_inputs(narrow)),
        )

    def test_saturating_conversion_to_each_format(self):
        for narrow in FORMATS:
            self.assert_encodes_boundaries(narrow, "tonearest", True)

    def test_overflow_to_infinity_in_each_rounding_mode(self):
        for mode in ROUNDING_MODES:
            self.assert_encodes_boundaries(FORMATS[0], mode, False)

    def test_double_is_rounded_once(self):
        """1.125 + 2^-40 is above a tie of Float8E5M2, but would round to the tie as a float."""
        body = f"""
            %lane = uitofp i32 %id to double
            %value = call double @llvm.fma.f64(double %lane, double {2.0**-40:.40e}, double 1.125)
            %code = call i8 @llvm.convert.to.arbitrary.fp(double %value, metadata !"Float8E5M2",
                                                          metadata !"round.tonearest", i1 false)
            %r = zext i8 %code to i32"""
        self.assert_kernel_output(body, lambda lane, x: 0x3D if lane else 0x3C, fixture=make_fixture([0, 0]))

    def test_unsupported_format_is_named(self):
        source = """
            define float @f(i8 %x) {
              %r = call float @llvm.convert.from.arbitrary.fp(i8 %x, metadata !"Float8E8M0FNU")
              ret float %r
            }"""
        self.assert_compile_error(source, 'the format "Float8E8M0FNU"', "-mcpu=gfx942")
