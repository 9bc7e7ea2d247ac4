"""`riptide-sim run` on objects compiled by llc."""

import json

from harness.ir import make_ir_loader
from harness.launch import format_launch, make_buffer_argument, make_case, make_dword_argument, pack_dwords
from harness.toolchain import HSA_OPTION, LLC, SIMULATOR, ToolchainTest

load_ir = make_ir_loader(__file__)

# Reverses a work-group's inputs through LDS, and passes them through a table, a stack array and a call.
KERNEL = load_ir("reverse_through_lds.ll")
EXPECTED = [2 * (i // 96 * 96 + 95 - i % 96) + 100 * (i % 4 + 1) + 7 for i in range(192)]


def format_reverse_launch(expected=EXPECTED, dword_count=192, **overrides):
    data = make_buffer_argument(pack_dwords(range(dword_count)), expected=expected and pack_dwords(expected))
    return format_launch(
        make_case([data, make_dword_argument(7)], group_size=96, group_count=2, name="mirror", **overrides)
    )


class RunTest(ToolchainTest):
    def assert_run_error(self, message, cases, code="k.o"):
        result = self.run_command(SIMULATOR, "run", code, self.write_file("cases.json", cases))
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr.decode(), message)

    def test_expected_results_on_every_generation(self):
        self.write_file("cases.json", format_reverse_launch())
        targets = [[f"-mcpu=gfx{cpu}"] for cpu in "700 803 900 908 90a 942 950 1010 1030 1100 1150 1201".split()]
        for flags in [*targets, ["-mcpu=gfx1100", "-mattr=+wavefrontsize64"]]:
            with self.subTest(flags):
                self.compile_to_object(KERNEL, HSA_OPTION, *flags, compiler=LLC)
                self.assertIn(b"mirror: as expected", self.run_checked(SIMULATOR, "run", "k.o", "cases.json"))

    def test_mesa_kernel_runs(self):
        self.compile_to_object(KERNEL, "-mtriple=amdgcn-mesa-mesa3d", "-mcpu=tahiti", compiler=LLC)
        self.assert_launch_passes("k.o", self.write_file("cases.json", format_reverse_launch()))

    def test_linked_object_runs(self):
        self.compile_to_object(KERNEL, HSA_OPTION, "-mcpu=gfx1100", compiler=LLC)
        self.run_checked("ld.lld-22", "-shared", "k.o", "-o", "k.hsaco")
        self.assert_launch_passes("k.hsaco", self.write_file("cases.json", format_reverse_launch()))

    def test_buffers_are_printed_or_dumped(self):
        self.compile_to_object(KERNEL, HSA_OPTION, "-mcpu=gfx1100", compiler=LLC)
        self.write_file("cases.json", "\ufeff" + format_reverse_launch(expected=None) + "\r\n")
        self.assertIn(
            b"argument 0, 192 x u32: 297 395 493", self.run_checked(SIMULATOR, "run", "k.o", "cases.json")
        )
        self.assertEqual(self.run_checked(SIMULATOR, "run", "k.o", "cases.json", "--dump", "out.json"), b"")
        self.assertEqual(
            json.loads(self.read_file("out.json")),
            {"cases": [{"args": [{"hex": pack_dwords(EXPECTED).hex()}, None]}]},
        )

    def test_mismatch_reports_element_and_values(self):
        self.compile_to_object(KERNEL, HSA_OPTION, "-mcpu=gfx1100", compiler=LLC)
        self.assert_run_error(
            "mirror: argument 0: element 1 is 395, not 5", format_reverse_launch(expected=[297, 5])
        )

    def test_out_of_bounds_access_reports_instruction(self):
        self.compile_to_object(KERNEL, HSA_OPTION, "-mcpu=gfx1100", compiler=LLC)
        self.assert_run_error(
            r"byte 760 of argument 0, which has 760 bytes\n  at k\+0x\w+: global_load_b32.*\n"
            r"  in wave 2 of work-group \(1, 0, 0\)",
            format_reverse_launch(expected=None, dword_count=190),
        )

    def test_invalid_launch_files_are_rejected(self):
        self.compile_to_object(KERNEL, HSA_OPTION, "-mcpu=gfx1100", compiler=LLC)
        for message, cases in [
            ("not JSON", "{"),
            ("nesting depth exceeds", "[" * 100000),
            ('has no "cases"', "{}"),
            (r"cases\[0\].local_size\[0\] is not an integer", format_reverse_launch(local_size=[0])),
            ("2048 work-items", format_reverse_launch(local_size=[2048])),
            ("no kernel 'j'", format_reverse_launch(kernel="j")),
            ("takes 2 arguments, not 0", format_reverse_launch(args=[])),
            (
                "argument 1 has 1 bytes",
                format_reverse_launch(args=[{"kind": "null"}, {"kind": "value", "hex": "07"}]),
            ),
            ("hexadecimal", format_reverse_launch(args=[{"kind": "value", "hex": "7g"}])),
        ]:
            with self.subTest(message):
                self.assert_run_error(message, cases)

    def test_invalid_objects_are_rejected(self):
        self.compile_to_object(KERNEL, HSA_OPTION, "-mcpu=gfx1100", compiler=LLC)
        self.assert_run_error("cannot read 'none.o'", format_reverse_launch(), "none.o")
        self.assert_run_error("not an ELF file", format_reverse_launch(), self.write_file("text.o", KERNEL))
        self.assert_run_error(
            "truncated", format_reverse_launch(), self.write_file("short.o", self.read_file("k.o")[:2000])
        )
