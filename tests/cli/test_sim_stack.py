"""The stack size that `riptide-sim run` allocates for objects compiled by llc."""

from harness.ir import make_ir_loader
from harness.launch import format_launch, make_case, make_dword_argument
from harness.toolchain import HSA_OPTION, LLC, SIMULATOR, ToolchainTest

load_ir = make_ir_loader(__file__)


class StackTest(ToolchainTest):
    def run_kernel(self, version, dword_count, **overrides):
        """Stores to dword `dword_count` - 1 of the stack, and returns the simulator's standard error."""
        # The kernel indexes its static alloca, because llc 22 scales the address of the dynamic one.
        self.compile_to_object(load_ir("stack_probe.ll", version=version), HSA_OPTION, "-mcpu=gfx900", compiler=LLC)
        cases = self.write_file(
            "cases.json", format_launch(make_case([make_dword_argument(dword_count)], **overrides))
        )
        return self.run_command(SIMULATOR, "run", "k.o", cases).stderr.decode()

    def test_dynamic_stack_uses_default_limit(self):
        self.assertEqual(self.run_kernel(500, 200), "")
        self.assertIn("which has 1024 bytes", self.run_kernel(500, 300))

    def test_stack_limit_key_sets_size(self):
        self.assertEqual(self.run_kernel(500, 2000, stack_limit=8192), "")
        self.assertIn("which has 8192 bytes", self.run_kernel(500, 2100, stack_limit=8192))

    def test_code_object_v4_uses_only_fixed_size(self):
        self.assertEqual(self.run_kernel(400, 1000), "")
        self.assertRegex(self.run_kernel(400, 2000, stack_limit=65536), r"which has 41\d\d bytes")
