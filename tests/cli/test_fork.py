"""A process can fork while another of its threads is compiling in the library."""

import os
import sys

from harness.ir import get_input_directory
from harness.toolchain import BIN, ToolchainTest

SCRIPT = get_input_directory(__file__) / "fork_while_compiling.py"


class ForkTest(ToolchainTest):
    def test_forked_child_can_compile(self):
        output = self.run_checked(sys.executable, SCRIPT, os.fspath(BIN.parent / "python"))
        self.assertEqual(output.decode().strip(), str([0] * 10))
