"""Compiles a kernel body for several processors, runs it on the simulator and compares the result of each lane."""

import re
from dataclasses import dataclass

from harness.ir import make_ir_loader
from harness.launch import (
    format_launch, make_buffer_argument, make_case, make_dword_argument, pack_dwords, pack_elements,
)
from harness.toolchain import HSA_TRIPLE, SIMULATOR, ToolchainTest

load_ir = make_ir_loader(__file__)

ALL_GENERATIONS = ("gfx700", "gfx803", "gfx900", "gfx908", "gfx942", "gfx1010", "gfx1100", "gfx1201")
R600_PROCESSORS = ("redwood", "cypress", "cayman")
LANE_COUNT = 64
INPUT_DWORDS = [(index * 2654435761 >> 7) % 2**32 for index in range(4 * LANE_COUNT)]
CALLEE_DWORDS = [1000 + index for index in range(128)]
PRELOAD_DWORDS = [(index * 2654435761 >> 3) % 2**32 for index in range(LANE_COUNT)]


@dataclass(frozen=True)
class KernelFixture:
    """A kernel template and its dispatch. Each template's header comment lists the values that a body can use."""

    template: str  # file name in inputs/kernels/
    processors: tuple
    lane_inputs: list  # for each lane, the arguments of `compute_expected`
    input_arguments: tuple = ()  # the kernel arguments after the output buffer
    initial_output: bytes = b""
    element_type: str = "i32"
    levels: tuple = ("-O2",)
    triple: str = HSA_TRIPLE


DEFAULT_FIXTURE = KernelFixture(
    "default.ll",
    ALL_GENERATIONS,
    list(enumerate(INPUT_DWORDS[:LANE_COUNT])),
    input_arguments=(make_buffer_argument(pack_dwords(INPUT_DWORDS)), make_dword_argument(5)),
    levels=("-O0", "-O2"),
)
CALLEE_FIXTURE = KernelFixture(
    "callee.ll",
    ("gfx700", "gfx900", "gfx942", "gfx1030", "gfx1200"),
    list(enumerate(CALLEE_DWORDS[:24])),
    initial_output=pack_dwords(CALLEE_DWORDS),
)
PRELOAD_FIXTURE = KernelFixture(
    "preload.ll",
    ("gfx90a", "gfx942"),
    list(enumerate(PRELOAD_DWORDS)),
    input_arguments=(make_buffer_argument(pack_dwords(PRELOAD_DWORDS)),),
)


def make_r600_fixture(element_type, operand_pairs=(), level="-O2"):
    """Returns a fixture with one lane for each (%x, %y) in `operand_pairs`."""
    operands = [operand for pair in operand_pairs for operand in pair]
    input_arguments = (make_buffer_argument(pack_elements(element_type, operands)),) if operands else ()
    return KernelFixture(
        "r600.ll", R600_PROCESSORS, operand_pairs, input_arguments, element_type=element_type, levels=(level,),
        triple="r600",
    )


def format_kernel(body, definitions="", attributes="", fixture=DEFAULT_FIXTURE):
    """Returns a module with the top-level `definitions`, and `body` in a function that has `attributes`."""
    return load_ir(
        fixture.template, body=body, definitions=definitions, attributes=attributes, type=fixture.element_type
    )


class KernelTest(ToolchainTest):
    fixture = DEFAULT_FIXTURE

    def write_launch_file(self, compute_expected, fixture):
        expected = pack_elements(
            fixture.element_type, [compute_expected(*inputs) for inputs in fixture.lane_inputs]
        )
        output = make_buffer_argument(fixture.initial_output, size=len(expected), expected=expected)
        case = make_case([output, *fixture.input_arguments], group_size=len(fixture.lane_inputs))
        return self.write_file("k.json", format_launch(case))

    def assert_kernel_output(
        self, body, compute_expected, definitions="", processors=(), attributes="", fixture=None
    ):
        """Asserts that each lane's result equals `compute_expected(lane, x)`, or `compute_expected(x, y)` on R600.

        Covers each processor and optimisation level of the fixture. k.ll, k.json and the last k.o remain on disk.
        """
        fixture = fixture or self.fixture
        source_path = self.write_file("k.ll", format_kernel(body, definitions, attributes, fixture))
        launch_path = self.write_launch_file(compute_expected, fixture)
        for cpu in processors or fixture.processors:
            for level in fixture.levels:
                with self.subTest(cpu=cpu, level=level, body=body.strip()[:60]):
                    self.compile_to_object(source_path, f"-mtriple={fixture.triple}", f"-mcpu={cpu}", level)
                    if fixture.triple != "r600":  # the static checker supports only amdgcn
                        self.run_checked(SIMULATOR, "check", "k.o")
                    self.assert_launch_passes("k.o", launch_path)

    def compile_body(self, body, cpu, attributes=""):
        source = format_kernel(body, attributes=attributes, fixture=self.fixture)
        return self.compile_to_assembly(source, f"-mcpu={cpu}", verify=False)

    def count_matches(self, pattern, body, cpu="gfx1100", attributes=""):
        """Returns the number of matches of `pattern` in the assembly of the kernel with `body`."""
        return len(re.findall(pattern, self.compile_body(body, cpu, attributes)))

    def assert_assembly_matches(self, body, pattern, forbidden=None, cpu="gfx1100"):
        """Asserts that the assembly of the kernel with `body` matches `pattern`, and does not match `forbidden`."""
        assembly = self.compile_body(body, cpu)
        self.assertRegex(assembly, pattern)
        if forbidden:
            self.assertNotRegex(assembly, forbidden)
