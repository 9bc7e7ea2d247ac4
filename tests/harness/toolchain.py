"""Runs the compiler, the simulator and LLVM's tools in a temporary directory."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("RIPTIDE_BIN", ROOT / "build/bin")).resolve()
RIPTIDE = BIN / "riptide"
RIPTIDE_OPT = BIN / "riptide-opt"
SIMULATOR = BIN / "riptide-sim"
LLC = "llc-22"
HSA_TRIPLE = "amdgcn-amd-amdhsa"
HSA_OPTION = f"-mtriple={HSA_TRIPLE}"
TIMEOUT_SECONDS = 120


def encode_text(contents):
    return contents.encode() if isinstance(contents, str) else contents


class ToolchainTest(unittest.TestCase):
    """Gives each test an empty `work_directory`. Commands run there, and file names are relative to it."""

    def setUp(self):
        self.work_directory = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write_file(self, name, contents):
        """Writes text or bytes, and returns the absolute path."""
        path = self.work_directory / name
        path.write_bytes(encode_text(contents))
        return path

    def read_file(self, name):
        return (self.work_directory / name).read_bytes()

    def run_command(self, *command, stdin=b""):
        """Returns the CompletedProcess, with standard output and standard error as bytes."""
        return subprocess.run(
            [str(argument) for argument in command],
            cwd=self.work_directory,
            input=encode_text(stdin),
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )

    def run_checked(self, *command, stdin=b""):
        """Returns standard output. Fails unless the exit status is 0 and standard error is empty."""
        result = self.run_command(*command, stdin=stdin)
        self.assertEqual((result.returncode, result.stderr.decode(errors="replace")), (0, ""), command)
        return result.stdout

    def compile_ir(self, source, *options, output="-", compiler=RIPTIDE, verify=True):
        """Compiles `source`, which is IR text or a Path, and returns standard output.

        `compiler` is RIPTIDE or LLC. `verify` runs Riptide's verifier after each pass.
        """
        command = [compiler, *options, "-o", output]
        if verify and compiler == RIPTIDE:
            command.append("--verify")
        if isinstance(source, Path):
            return self.run_checked(*command, source)
        return self.run_checked(*command, stdin=source)

    def compile_to_assembly(self, source, *options, **keywords):
        return self.compile_ir(source, *options, **keywords).decode()

    def compile_to_object(self, source, *options, output="k.o", **keywords):
        self.compile_ir(source, "-filetype=obj", *options, output=output, **keywords)

    def assemble_object(self, assembly, *options, output, triple=HSA_TRIPLE):
        self.run_checked("llvm-mc-22", f"-triple={triple}", *options, "-filetype=obj", "-o", output, stdin=assembly)

    def assert_compile_error(self, source, pattern, *options):
        """Asserts exit status 1, a diagnostic that matches `pattern`, no internal error and no output file."""
        result = self.run_command(RIPTIDE, *options, "-o", "rejected.s", stdin=source)
        self.assertEqual(result.returncode, 1, pattern)
        self.assertRegex(result.stderr.decode(), pattern)
        self.assertNotIn(b"internal error", result.stderr)
        self.assertFalse((self.work_directory / "rejected.s").exists())

    def assert_launch_passes(self, code_object, launch_file):
        """Runs `code_object` on the simulator, and asserts that the buffers match those in `launch_file`."""
        self.assertIn(b"as expected", self.run_checked(SIMULATOR, "run", code_object, launch_file))

    def list_amdgcn_processors(self):
        lines = self.run_checked(RIPTIDE, "--list-cpus").decode().splitlines()
        return [line.split()[0] for line in lines if "-mtriple=r600" not in line]
