"""The R600 to Cayman back end and its simulator. The expected results come from Python or from llc's code."""

import math
import random
import re

from harness.ir import format_function, make_ir_loader
from harness.kernels import R600_PROCESSORS, KernelTest, format_kernel, make_r600_fixture
from harness.launch import (
    format_launch, make_buffer_argument, make_case, pack_elements, parse_output_buffers, sign_extend,
)
from harness.toolchain import LLC, RIPTIDE, SIMULATOR

load_ir = make_ir_loader(__file__)

UINT32_MAX, UINT64_MAX = 2**32 - 1, 2**64 - 1

# Reverses a work-group's inputs through LDS, applies a call and a table lookup, and adds an LDS counter.
MEMORY_KERNEL = load_ir("memory.ll")

PIXEL_SHADER = load_ir("pixel_shader.ll")


def format_r600_kernel(element_type, body, definitions=""):
    return format_kernel(body, definitions, fixture=make_r600_fixture(element_type))


def get_r600_options(cpu):
    return "-mtriple=r600", f"-mcpu={cpu}"


def to_signed(value):
    return sign_extend(value, 64)


def generate_random_cfg(generator, block_count):
    """Returns a body of `block_count` blocks that hash %x and branch on it, and an equivalent Python function."""
    blocks = [
        (
            generator.getrandbits(20) | 1,
            1 << generator.randrange(8, 24),
            generator.randrange(block_count + 1),
            generator.randrange(index + 1, min(index + 4, block_count + 1)),
        )
        for index in range(block_count)
    ]
    lines = [
        "%h = alloca i32, addrspace(5)",
        "%remaining_steps = alloca i32, addrspace(5)",
        "store i32 %x, ptr addrspace(5) %h",
        "store i32 40, ptr addrspace(5) %remaining_steps",
        "br label %b0",
    ]
    for index, (factor, bit, taken_target, forward_target) in enumerate(blocks):
        lines.append(
            load_ir(
                "hash_block_body.ll", index=index, factor=factor, bit=bit, taken_target=taken_target,
                forward_target=forward_target,
            )
        )
    lines.append(f"b{block_count}:\n  %r = load i32, ptr addrspace(5) %h")

    def evaluate(x, y):
        block_index, remaining_steps = 0, 40
        while block_index != block_count:
            factor, bit, taken_target, forward_target = blocks[block_index]
            x, remaining_steps = (x * factor + y) & UINT32_MAX, remaining_steps - 1
            block_index = taken_target if x & bit and remaining_steps > 0 else forward_target
        return x

    return "\n  ".join(lines), evaluate


class R600Test(KernelTest):
    def compile_r600_assembly(self, source, cpu="cypress"):
        return self.compile_to_assembly(source, *get_r600_options(cpu))

    def make_run_command(self, lane_count, output_size, data):
        case = make_case(
            [make_buffer_argument(size=output_size), make_buffer_argument(data)], group_size=lane_count
        )
        return SIMULATOR, "run", "k.o", self.write_file("k.json", format_launch(case)), "--dump", "-"

    def run_kernel(self, lane_count, output_size, data):
        """Runs k.o with `data` in its input buffer, and returns the output buffer."""
        return parse_output_buffers(self.run_checked(*self.make_run_command(lane_count, output_size, data)))[0]

    def test_stack_size_depends_on_wave_size(self):
        """The expected sizes follow Mesa's rule for two loops and the push around a break. llc's are no larger."""
        source = load_ir("nested_loops.ll")
        expected_sizes = dict.fromkeys(("r630", "rs880", "rv710", "rv730", "cedar"), 5)
        expected_sizes |= dict.fromkeys(("r600", "rv670", "rv770", "redwood", "cypress", "barts", "cayman"), 3)
        for cpu, expected in expected_sizes.items():
            with self.subTest(cpu=cpu):
                _, resources = re.findall(r"\.long\t(\d+)", self.compile_r600_assembly(source, cpu))[:2]
                self.assertEqual(int(resources) >> 8, expected)

    def test_kernel_arguments_are_read_from_constant_cache(self):
        constant_index_assembly = self.compile_r600_assembly(load_ir("implicit_arguments.ll", index=2))
        self.assertIn("KC0[3].Z", constant_index_assembly)
        self.assertNotIn("VTX_READ", constant_index_assembly)
        self.assertRegex(
            self.compile_r600_assembly(load_ir("implicit_arguments.ll", index="%i")), r"VTX_READ_32 .*, 48, #3"
        )

    def test_memory_kernel_gives_same_result_with_riptide_and_llc(self):
        inputs = [index * 677 % 65536 for index in range(96)]
        expected = bytes(
            (2 * inputs[95 - index] + 100 * (index % 4 + 1) + sum(range(96))) % 256 for index in range(96)
        )
        for compiler in (RIPTIDE, LLC):
            for cpu in R600_PROCESSORS:
                with self.subTest(compiler=compiler, cpu=cpu):
                    self.compile_to_object(MEMORY_KERNEL, *get_r600_options(cpu), compiler=compiler)
                    self.assertEqual(self.run_kernel(96, 96, pack_elements("i16", inputs)), expected)

    def test_non_adjacent_lds_stores_are_not_merged(self):
        source = load_ir("lds_gap.ll")
        self.compile_to_object(source, *get_r600_options("cypress"))
        self.assertEqual(self.run_kernel(1, 16, bytes(4)), pack_elements("i32", [1, 0, 3, 0]))

    def test_i64_arithmetic_and_shifts(self):
        generator = random.Random(1)
        pairs = [
            (
                generator.getrandbits(generator.choice((8, 33, 64))),
                generator.getrandbits(generator.choice((6, 31, 64))) | 1,
            )
            for _ in range(100)
        ]
        references = {
            "add": lambda x, y: x + y,
            "sub": lambda x, y: x - y,
            "mul": lambda x, y: x * y,
            "udiv": lambda x, y: x // y,
            "urem": lambda x, y: x % y,
        }
        fixture = make_r600_fixture("i64", pairs)
        for name, compute_expected in references.items():
            self.assert_kernel_output(f"%r = {name} i64 %x, %y", compute_expected, fixture=fixture)
        shifts = {
            "shl": lambda x, amount: x << amount,
            "lshr": lambda x, amount: x >> amount,
            "ashr": lambda x, amount: to_signed(x) >> amount,
        }
        for name, shift in shifts.items():
            body = f"%s = lshr i64 %y, 1\n%t = and i64 %s, 63\n%r = {name} i64 %x, %t"
            self.assert_kernel_output(body, lambda x, y: shift(x, y >> 1 & 63), fixture=fixture)
        self.assert_kernel_output(
            "%r = call i64 @llvm.smin(i64 %x, i64 %y)", lambda x, y: min(x, y, key=to_signed), fixture=fixture
        )

    def test_fdiv_and_sqrt_are_correctly_rounded(self):
        generator = random.Random(2)
        numbers = [math.ldexp(generator.randrange(2**23, 2**24), generator.randrange(-80, 30)) for _ in range(500)]
        pairs = [
            *zip(numbers[::2], numbers[1::2]),
            (0.0, 3.0),
            (math.inf, 2.0),
            (1.0, math.inf),
            (2.0**127, 2.0**127),
        ]
        fixture = make_r600_fixture("float", pairs)
        self.assert_kernel_output("%r = fdiv float %x, %y", lambda x, y: x / y, fixture=fixture)
        self.assert_kernel_output(
            "%r = call float @llvm.sqrt(float %x)", lambda x, y: math.sqrt(x), fixture=fixture
        )

    def test_random_control_flow_graphs(self):
        generator = random.Random(3)
        for block_count in (3, 5, 8, 8, 12, 12, 20, 30):
            body, evaluate = generate_random_cfg(generator, block_count)
            pairs = [(generator.getrandbits(32), generator.getrandbits(32)) for _ in range(70)]
            self.assert_kernel_output(
                body, evaluate, fixture=make_r600_fixture("i32", pairs, generator.choice(("-O0", "-O2")))
            )

    def test_inlined_calls_in_predecessors_of_join(self):
        source = format_r600_kernel("i32", load_ir("call_diamond_body.ll")) + load_ir("nested_calls.ll")
        self.compile_to_object(source, *get_r600_options("cypress"))
        self.assertEqual(self.run_kernel(2, 8, pack_elements("i32", [1, 0, 2, 5])), pack_elements("i32", [36, 15]))

    def test_infinite_loop_that_no_lane_enters(self):
        body = """
              %is_equal = icmp eq i32 %x, %y
              br i1 %is_equal, label %spin, label %done
            done:
              %r = add i32 %x, %y
              br label %end
            spin:
              store volatile i32 %x, ptr addrspace(1) %out
              br label %spin
            end:"""
        self.assert_kernel_output(body, lambda x, y: x + y, fixture=make_r600_fixture("i32", [(1, 2), (30, 40)]))

    def test_private_arrays_of_several_sizes_and_element_types(self):
        for element_type, element_count in (("i32", 40), ("i32", 100), ("i32", 300), ("i8", 200)):
            body = load_ir("private_array_body.ll", element_count=element_count, element_type=element_type)
            mask = 2 ** int(element_type[1:]) - 1
            pairs = [(1001 + lane, lane * 7 % element_count) for lane in range(64)]
            self.assert_kernel_output(body, lambda x, y: x * y & mask, fixture=make_r600_fixture("i32", pairs))

    def test_i64_vector_through_stack_slot(self):
        body = load_ir("stack_slot_body.ll")
        self.assert_kernel_output(
            body, lambda x, y: 1 + (y >> 32), fixture=make_r600_fixture("i64", [(0, 3 << 33), (1, UINT64_MAX)])
        )

    def test_global_atomic_add(self):
        body = """
            %sum = getelementptr i32, ptr addrspace(1) %out, i32 1
            %old = atomicrmw add ptr addrspace(1) %sum, i32 %x monotonic"""
        source = format_r600_kernel("i32", body)
        source = source.replace("store i32 %r, ptr addrspace(1) %destination", "")
        for cpu in R600_PROCESSORS:
            self.compile_to_object(source, *get_r600_options(cpu))
            self.assertEqual(
                self.run_kernel(80, 8, pack_elements("i32", range(160))),
                pack_elements("i32", [0, sum(range(0, 160, 2))]),
            )

    def test_pixel_shader_matches_llc(self):
        source_path = self.write_file("k.ll", PIXEL_SHADER)
        for cpu in R600_PROCESSORS:
            self.compile_to_object(PIXEL_SHADER, *get_r600_options(cpu), compiler=LLC, output="llc.o")
            self.compile_to_object(PIXEL_SHADER, *get_r600_options(cpu))
            self.assertIn(b"1 same, 0 different", self.run_checked(SIMULATOR, "diff", source_path, "k.o", "llc.o"))
        self.compile_to_object(PIXEL_SHADER.replace("i32 700", "i32 701"), *get_r600_options("cayman"))
        self.assertEqual(self.run_command(SIMULATOR, "diff", source_path, "k.o", "llc.o").returncode, 1)

    def test_header_and_control_words_match_llc_on_every_processor(self):
        source = format_function(
            "amdgpu_vs void @s(<4 x float> inreg %a)",
            "call void @llvm.r600.store.swizzle(<4 x float> %a, i32 60, i32 1)",
            "ret void",
        )
        lines = self.run_checked(RIPTIDE, "--list-cpus").decode().splitlines()
        names = [line.split()[0] for line in lines if "r600" in line]
        self.assertEqual(len(names), 16)
        for cpu in names:
            self.compile_to_object(source, *get_r600_options(cpu), compiler=LLC, output="llc.o")
            self.compile_to_object(source, *get_r600_options(cpu))
            actual, reference = self.read_file("k.o"), bytearray(self.read_file("llc.o"))
            reference[270] &= ~0x20  # llc sets END_OF_PROGRAM on the last export as well as on CF_END
            self.assertEqual(
                (actual[:20], actual[36:40], actual[256:280]),
                (reference[:20], reference[36:40], reference[256:280]),
                cpu,
            )

    def test_alias_of_inlined_function_emits_no_symbol(self):
        alias = "define internal i32 @inner(i32 %x) { ret i32 %x }\n@outer = alias i32 (i32), ptr @inner"
        self.compile_to_object(
            alias + format_r600_kernel("i32", "%r = call i32 @outer(i32 %x)"), *get_r600_options("redwood")
        )
        self.assertEqual(len(self.run_checked("llvm-nm-22", "k.o").splitlines()), 1)

    def test_unsupported_features_are_rejected(self):
        def generate_live_values(value_count):
            loads = [f"%v{index} = load volatile i32, ptr addrspace(1) %px" for index in range(value_count)]
            stores = [f"store volatile i32 %v{index}, ptr addrspace(1) %py" for index in range(value_count)]
            return "\n".join([*loads, *stores, "%r = add i32 %x, %y"])

        recursive = "define i32 @f(i32 %x) {\n%y = call i32 @f(i32 %x)\nret i32 %y\n}"
        for source, message in (
            (recursive + format_r600_kernel("i32", "%r = call i32 @f(i32 %x)"), "recursion"),
            (format_r600_kernel("i32", generate_live_values(520)), "more than the 124 registers"),
            (format_r600_kernel("double", "%r = fadd double %x, %y"), "double precision"),
            (
                format_r600_kernel("float", "%r = call float @llvm.fma(float %x, float %y, float %y)"),
                "fused multiply-add",
            ),
            (
                format_r600_kernel("i32", "%r = atomicrmw add ptr addrspace(1) %in, i32 1 monotonic"),
                "result of an atomic",
            ),
            (
                "@t = addrspace(4) constant i32 1\n" + format_r600_kernel("i32", load_ir("table_select_body.ll")),
                "constant table",
            ),
        ):
            self.assert_compile_error(source, message, *get_r600_options("redwood"))

    def test_simulator_rejects_alu_constraint_violations(self):
        def encode_alu(x, y, channel, is_last=False, opcode=0x34):
            """Encodes an ALU instruction. The sources `x` and `y` are (selector, channel) pairs."""
            return x[0] | x[1] << 10 | y[0] << 13 | y[1] << 23 | is_last << 31 | opcode << 39 | channel << 61

        t0, t1, pv = (0, 0), (1, 0), (254, 0)
        self.compile_to_object(format_r600_kernel("i64", "%r = mul i64 %x, %y"), *get_r600_options("cypress"))
        original = self.read_file("k.o")
        for instructions, message in (
            ([encode_alu(t0, t1, 0), encode_alu(t0, t1, 1, True)], ""),
            ([encode_alu(t0, t1, 0), encode_alu(t1, t0, 1, True)], "in the same cycle"),
            ([encode_alu((128, 0), (129, 0), 0), encode_alu((130, 0), t0, 1, True)], "two pairs of constants"),
            ([encode_alu(t0, t0, 0, opcode=0x8F), encode_alu(t0, t0, 1, True, opcode=0x8F)], "slot twice"),
            ([encode_alu(pv, t0, 0, True)], "an empty slot"),
            ([encode_alu((160, 0), t0, 0, True)], "has not locked"),
            ([encode_alu((253, 0), t0, 0, True)], "past the end of its clause"),
            ([encode_alu((100, 0), t0, 0, True)], "register 100 is out of range"),
        ):
            clause, end = 2 | 2 << 30 | len(instructions) - 1 << 50 | 8 << 58, 1 << 53
            code = pack_elements("i64", [clause, end, *instructions])
            self.write_file("k.o", original[:256] + code + original[256 + len(code):])
            result = self.run_command(*self.make_run_command(1, 8, bytes(16)))
            self.assertEqual(result.returncode != 0, bool(message), result.stderr)
            self.assertIn(message, result.stderr.decode())
