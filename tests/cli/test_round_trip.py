"""The text form is lossless: printing and parsing a function after every pass does not change the code."""

import re
import sys

from harness.toolchain import RIPTIDE_OPT, ROOT, ToolchainTest

sys.path.insert(0, str(ROOT / "tools/fuzz"))
from processors import Processor  # noqa: E402
from program import generate_program  # noqa: E402

EXAMPLES = ROOT / "examples"
PROGRAMS_PER_PROCESSOR = 2


class RoundTripTest(ToolchainTest):
    def assert_round_trip_is_lossless(self, source, *options):
        output = self.run_checked(RIPTIDE_OPT, "--round-trip", "--stop-after=all", *options, stdin=source)
        self.assertIn(b"stage=encoded", output)

    def test_compute_examples(self):
        for name in ("collatz", "histogram", "matmul", "saxpy"):
            for cpu in ("gfx803", "gfx1201"):
                with self.subTest(name=name, cpu=cpu):
                    self.assert_round_trip_is_lossless((EXAMPLES / f"{name}.ll").read_text(), f"-mcpu={cpu}")

    def test_graphics_examples(self):
        for name in ("dpp8", "lds-direct", "sgpr-return", "typed-store"):
            with self.subTest(name=name):
                self.assert_round_trip_is_lossless((EXAMPLES / f"graphics/{name}.ll").read_text(), "-mcpu=gfx1100")

    def test_generated_programs(self):
        processors = [
            Processor("gfx700", 64), Processor("gfx908", 64), Processor("gfx1100", 32), Processor("cypress", 64)
        ]
        for index, processor in enumerate(processors):
            for seed in range(index * PROGRAMS_PER_PROCESSOR, (index + 1) * PROGRAMS_PER_PROCESSOR):
                with self.subTest(processor=str(processor), seed=seed):
                    program = generate_program(seed, processor.get_profile())
                    self.assert_round_trip_is_lossless(program.text, *processor.get_compiler_options())

    def test_return_value_in_callee_saved_vgprs(self):
        source = "define amdgpu_gfx <48 x i32> @f() {\n  ret <48 x i32> zeroinitializer\n}\n"
        self.assert_round_trip_is_lossless(source, "-mcpu=gfx900")

    def test_documented_functions(self):
        document = (ROOT / "docs/ir-syntax.md").read_text()
        functions = re.findall(r"^```\n(function .*?^\})\n```", document, re.MULTILINE | re.DOTALL)
        self.assertEqual(len(functions), 4)
        for function in functions:
            options = ("-mtriple=r600", "-mcpu=cypress") if "stage=r600" in function else ("-mcpu=gfx1100",)
            with self.subTest(function=function.split()[1]):
                self.assert_round_trip_is_lossless(function, *options)
