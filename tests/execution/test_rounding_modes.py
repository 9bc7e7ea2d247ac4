"""Constrained intrinsics in each rounding mode, and llvm.fmuladd of narrow types, against exact arithmetic."""

import math
import random
from collections import namedtuple
from fractions import Fraction

from harness.ir import format_function, make_ir_loader
from harness.launch import format_launch, make_buffer_argument, make_case, make_dword_argument, parse_output_buffers
from harness.toolchain import SIMULATOR, ToolchainTest

load_ir = make_ir_loader(__file__)

TOWARD_ZERO, NEAREST, UPWARD, DOWNWARD = MODES = range(4)  # the encoding of llvm.set.rounding
LANE_COUNT = 128
OPERAND_BYTES = 32
PROCESSORS = ("gfx600", "gfx803", "gfx950", "gfx1201")


def round_to_integer(number, mode):
    return {TOWARD_ZERO: math.trunc, NEAREST: round, UPWARD: math.ceil, DOWNWARD: math.floor}[mode](number)


class FloatFormat(namedtuple("FloatFormat", "name suffix exponent_bits fraction_bits")):
    @property
    def sign_bit(self):
        return 1 << self.exponent_bits + self.fraction_bits

    @property
    def infinity(self):
        return self.sign_bit - (1 << self.fraction_bits)

    @property
    def bias(self):
        return (1 << self.exponent_bits - 1) - 1

    def decode(self, bits):
        field, fraction = divmod(bits % self.sign_bit, 1 << self.fraction_bits)
        unit = Fraction(2) ** (max(field, 1) - self.bias - self.fraction_bits)
        return (fraction + (bool(field) << self.fraction_bits)) * unit * (-1 if bits & self.sign_bit else 1)

    def encode(self, number, mode, is_negative_zero=False):
        if number == 0:
            return self.sign_bit if is_negative_zero else 0
        number = Fraction(number)
        exponent = abs(number.numerator).bit_length() - number.denominator.bit_length()
        exponent = max(exponent - (abs(number) < Fraction(2) ** exponent), 1 - self.bias)
        units = abs(round_to_integer(number / Fraction(2) ** (exponent - self.fraction_bits), mode))
        overflows_to_infinity = mode in (NEAREST, UPWARD if number > 0 else DOWNWARD)
        limit = self.infinity if overflows_to_infinity else self.infinity - 1
        magnitude = min((exponent + self.bias - 1 << self.fraction_bits) + units, limit)
        return magnitude | (self.sign_bit if number < 0 else 0)

    def generate_random_bits(self, generator):
        """Returns the encoding of a finite non-zero number. Short fractions produce exact results and ties."""
        field = generator.choice(
            (
                self.bias + generator.randrange(-3, 12), self.bias, self.bias + 1,
                generator.randrange(2 * self.bias + 1), generator.choice((0, 1, 2 * self.bias)),
            )
        )
        bit_count = generator.choice((2, self.fraction_bits))
        fraction = generator.getrandbits(bit_count) << self.fraction_bits - bit_count
        return max(field << self.fraction_bits | fraction, 1) | generator.choice((0, self.sign_bit))


HALF, BFLOAT, FLOAT, DOUBLE = FORMATS = (
    FloatFormat("half", "f16", 5, 10),
    FloatFormat("bfloat", "bf16", 8, 7),
    FloatFormat("float", "f32", 8, 23),
    FloatFormat("double", "f64", 11, 52),
)


def compute_square_root(number):
    """Returns the exact root, or an approximation that rounds like it in every format."""
    scaled = int(number * 4**700)
    root = math.isqrt(scaled)
    return Fraction(2 * root + (root * root != scaled), 2**701)


def format_call(name, result_type, *operands, has_rounding_mode=True):
    metadata = ['metadata !"round.dynamic"'] * has_rounding_mode + ['metadata !"fpexcept.strict"']
    arguments = ", ".join([*operands, *metadata])
    return f"call {result_type} @llvm.experimental.constrained.{name}({arguments}) strictfp"


def generate_operations_kernel(operand_type, operations):
    """Returns a kernel that loads each lane's %x, %y and %z, and stores the result of each operation in a qword."""
    lines = []
    for index, name in enumerate("xyz"):
        lines += [
            f"%{name}.address = getelementptr [3 x [{OPERAND_BYTES} x i8]], ptr addrspace(1) %in,"
            f" i32 %id, i32 {index}",
            f"%{name} = load {operand_type}, ptr addrspace(1) %{name}.address",
        ]
    for index, (text, result_type, _) in enumerate(operations):
        lines += [
            f"%r{index} = {text}",
            f"%p{index} = getelementptr [{len(operations)} x i64], ptr addrspace(1) %out, i32 %id, i32 {index}",
            f"store {result_type} %r{index}, ptr addrspace(1) %p{index}",
        ]
    return load_ir("set_rounding.ll", body="\n".join(lines))


class RoundingModeTest(ToolchainTest):
    def assert_operations_match(self, operand_type, rows, operations, modes=MODES):
        """Runs each operation on each row of operands (%x, %y, %z) in each rounding mode.

        An operation is a tuple of its IR, its result type and a function. The function takes the mode and a row,
        and returns the expected bits, or None if the result is unspecified.
        """
        source = generate_operations_kernel(operand_type, operations)
        inputs = b"".join(bits.to_bytes(OPERAND_BYTES, "little") for row in rows for bits in row)
        buffers = [make_buffer_argument(size=8 * len(rows) * len(operations)), make_buffer_argument(inputs)]
        cases = [make_case([*buffers, make_dword_argument(mode)], len(rows), name=f"mode {mode}") for mode in modes]
        self.write_file("k.json", format_launch(*cases))
        expected = [
            [(text, mode, row, compute(mode, *row)) for row in rows for text, _, compute in operations]
            for mode in modes
        ]
        for cpu in PROCESSORS:
            with self.subTest(cpu=cpu, type=operand_type):
                self.compile_to_object(source, f"-mcpu={cpu}")
                self.run_checked(SIMULATOR, "check", "k.o")
                outputs = parse_output_buffers(self.run_checked(SIMULATOR, "run", "k.o", "k.json", "--dump", "-"))
                mismatches = {}
                for output, results in zip(outputs, expected, strict=True):
                    qwords = memoryview(output).cast("Q")
                    for actual, (text, mode, row, bits) in zip(qwords, results, strict=True):
                        if bits not in (None, actual):
                            mismatches[text] = f"mode {mode} of {list(map(hex, row))}: {actual:#x}, not {bits:#x}"
                report = "".join(f"\n{text}: {values}" for text, values in mismatches.items())
                self.assertEqual(len(mismatches), 0, report)

    def assert_arithmetic_matches(self, float_format):
        generator = random.Random(float_format.name)
        rows = [[float_format.generate_random_bits(generator) for _ in range(3)] for _ in range(LANE_COUNT)]
        rows[0][1] = rows[0][0]
        x, y, z = (f"{float_format.name} %{name}" for name in "xyz")

        def make_operation(name, operands, compute, is_negative_zero=lambda mode, a: mode == DOWNWARD, **options):
            def get_bits(mode, *row):
                number = compute(mode, *map(float_format.decode, row))
                return (
                    number if number is None else float_format.encode(number, mode, is_negative_zero(mode, row[0]))
                )

            return format_call(name, float_format.name, *operands, **options), float_format.name, get_bits

        def has_sign_bit(mode, bits):
            return bits >= float_format.sign_bit

        def make_truncation(narrow):
            return (
                format_call("fptrunc", narrow.name, x),
                narrow.name,
                lambda mode, a, b, c: narrow.encode(float_format.decode(a), mode),
            )

        def compute_lrint(mode, a, b, c):
            integer = round_to_integer(float_format.decode(a), mode)
            return integer % 2**64 if abs(integer) < 2**63 else None

        self.assert_operations_match(
            float_format.name,
            rows,
            [
                make_operation("fadd", (x, y), lambda mode, a, b, c: a + b),
                make_operation("fsub", (x, y), lambda mode, a, b, c: a - b),
                make_operation(
                    "fsub", (f"{float_format.name} -0.0", f"{float_format.name} -0.0"), lambda mode, a, b, c: 0
                ),
                make_operation("fmul", (x, y), lambda mode, a, b, c: a * b),
                make_operation("fdiv", (x, y), lambda mode, a, b, c: a / b),
                make_operation("fma", (x, y, z), lambda mode, a, b, c: a * b + c),
                make_operation("frem", (x, y), lambda mode, a, b, c: a - math.trunc(a / b) * b, has_sign_bit),
                make_operation("sqrt", (x,), lambda mode, a, b, c: compute_square_root(a) if a > 0 else None),
                make_operation("rint", (x,), lambda mode, a, b, c: round_to_integer(a, mode), has_sign_bit),
                make_operation(
                    "roundeven", (x,), lambda mode, a, b, c: round(a), has_sign_bit, has_rounding_mode=False
                ),
                make_operation(
                    "floor", (x,), lambda mode, a, b, c: math.floor(a), has_sign_bit, has_rounding_mode=False
                ),
                make_operation(
                    "trunc", (x,), lambda mode, a, b, c: math.trunc(a), has_sign_bit, has_rounding_mode=False
                ),
                (format_call("llrint", "i64", x), "i64", compute_lrint),
                *(make_truncation(narrow) for narrow in FORMATS if narrow.sign_bit < float_format.sign_bit),
                ("call i32 @llvm.get.rounding() strictfp", "i32", lambda mode, a, b, c: mode),
            ],
        )

    def test_arithmetic_uses_dynamic_rounding_mode(self):
        for float_format in FORMATS:
            self.assert_arithmetic_matches(float_format)

    def test_integer_conversions_use_dynamic_rounding_mode(self):
        def make_operation(float_format, width, is_signed):
            def get_bits(mode, bits, *_):
                return float_format.encode(bits - (bits >> width - 1 << width if is_signed else 0), mode)

            return (
                format_call("sitofp" if is_signed else "uitofp", float_format.name, f"i{width} %x"),
                float_format.name,
                get_bits,
            )

        for width in (16, 32, 40, 64, 128, 200):
            generator = random.Random(width)
            numbers = [0, -1, 1 << width - 1, (1 << width - 1) - 1]
            while len(numbers) < LANE_COUNT:
                bit_count = generator.choice((1, 9, 12, 25, 54, width))
                number = generator.getrandbits(bit_count) << generator.randrange(width)
                numbers.append((number + generator.randrange(-1, 2)) * generator.choice((1, -1)))
            self.assert_operations_match(
                f"i{width}",
                [[number % 2**width, 0, 0] for number in numbers],
                [
                    make_operation(float_format, width, signed)
                    for float_format in FORMATS
                    for signed in (False, True)
                ],
            )

    def test_fmuladd_does_not_round_through_single_precision(self):
        def make_operation(float_format):
            def get_bits(mode, a, b, c):
                product = float_format.encode(float_format.decode(a) * float_format.decode(b), mode)
                return float_format.encode(float_format.decode(product) + float_format.decode(c), mode)

            name = float_format.name
            return f"call {name} @llvm.fmuladd({name} %x, {name} %y, {name} %z) strictfp", name, get_bits

        # The fused and the separate result are equal here, but a single-precision fma gives a tie that rounds up.
        self.assert_operations_match(
            "half", [[0x5005, 0x5133, 0x13FF]] * 64, [make_operation(HALF)], modes=[NEAREST]
        )
        generator = random.Random(0)
        rows = [[generator.randrange(0x3F00, 0x4100) for _ in range(3)] for _ in range(64)]
        self.assert_operations_match("bfloat", rows, [make_operation(BFLOAT)], modes=[NEAREST])

    def test_unsupported_dynamic_rounding_is_rejected(self):
        call = format_call("ldexp", "bfloat", "bfloat %x", "i32 %n")
        source = format_function("bfloat @f(bfloat %x, i32 %n) strictfp", f"%r = {call}", "ret bfloat %r")
        self.assert_compile_error(source, "@f for gfx942: not supported: .*ldexp.*round.tonearest", "-mcpu=gfx942")
