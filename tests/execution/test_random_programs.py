"""Compiles and runs a fixed set of 2,000 random programs across all generations. Takes about a minute."""

import subprocess
import sys

from harness.toolchain import ROOT, ToolchainTest


class RandomProgramsTest(ToolchainTest):
    def test_random_programs_match_host_results(self):
        result = subprocess.run(
            [sys.executable, ROOT / "tools/fuzz", "--programs", "2000", "--shrink", "0"],
            cwd=self.work_directory,
            capture_output=True,
            text=True,
        )
        self.assertEqual(result.stdout + result.stderr, "2000 programs, 0 failures\n")
