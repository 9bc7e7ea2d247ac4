"""How both programs write output files and standard output, and how they escape names from the input."""

import os
import resource
import stat
import subprocess

from harness.launch import format_launch, make_case
from harness.toolchain import RIPTIDE, SIMULATOR, TIMEOUT_SECONDS, ToolchainTest

SOURCE = "define amdgpu_kernel void @k() {\n  ret void\n}\n"
COMPILE_COMMAND = (RIPTIDE, "-mcpu=gfx900")
CONTROL_CHARACTER_PATTERN = "[\x00-\x08\x0b-\x1f\x7f-\x9f]"


class OutputFileTest(ToolchainTest):
    def setUp(self):
        super().setUp()
        self.write_file("k.ll", SOURCE)
        self.write_file("k.json", format_launch(make_case([], name="case")))
        self.compile_to_object(SOURCE, "-mcpu=gfx900")
        self.writing_commands = (
            (*COMPILE_COMMAND, "k.ll", "-o"),
            (SIMULATOR, "pin", "k.ll", "-o"),
            (SIMULATOR, "run", "k.o", "k.json", "--dump"),
        )

    def run_with_size_limit(self, *command):
        """Runs `command` with RLIMIT_FSIZE at 4 bytes. Returns the exit status and standard error."""
        with open(self.work_directory / "stdout", "wb") as output:
            result = subprocess.run(
                command,
                cwd=self.work_directory,
                stdout=output,
                stderr=subprocess.PIPE,
                timeout=TIMEOUT_SECONDS,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4, 4)),
            )
        return result.returncode, result.stderr.decode()

    def test_output_symlink_is_followed(self):
        (self.work_directory / "link").symlink_to("destination")
        for command in self.writing_commands:
            self.write_file("destination", "old")
            self.run_checked(*command, "link")
            self.assertTrue((self.work_directory / "link").is_symlink())
            self.assertEqual(self.read_file("destination"), self.run_checked(*command, "-"))

    def test_output_can_be_fifo(self):
        os.mkfifo(self.work_directory / "fifo")
        reader = os.open(self.work_directory / "fifo", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        for command in self.writing_commands:
            self.run_checked(*command, "fifo")
            self.assertTrue(stat.S_ISFIFO((self.work_directory / "fifo").lstat().st_mode))
            self.assertEqual(os.read(reader, 1 << 16), self.run_checked(*command, "-"))

    def test_output_that_aliases_input_or_other_output_is_rejected(self):
        (self.work_directory / "symbolic").symlink_to("k.ll")
        (self.work_directory / "hard").hardlink_to(self.work_directory / "k.ll")
        (self.work_directory / "dangling").symlink_to("new")
        (self.work_directory / "here").symlink_to(".")
        self.write_file("k.bc", SOURCE)
        commands = [
            (*COMPILE_COMMAND, "k.ll", "-o", path) for path in ("k.ll", "./k.ll", "symbolic", "hard", "here/k.ll")
        ]
        commands += [
            (*COMPILE_COMMAND, "k.ll", "-o", "new", "--explain", path) for path in ("k.ll", "new", "dangling")
        ]
        commands += [
            (*COMPILE_COMMAND, "k.ll", "--explain", "k.s"),
            (*COMPILE_COMMAND, "k.ll", "here/k.bc"),
            (SIMULATOR, "pin", "k.ll", "-o", "symbolic"),
            (SIMULATOR, "run", "k.o", "k.json", "--dump", "k.json"),
            (SIMULATOR, "diff", "k.ll", "k.o", "k.o", "--reached", "k.ll"),
        ]
        names = sorted(os.listdir(self.work_directory))
        for command in commands:
            with self.subTest(command=command[1:]):
                result = self.run_command(*command)
                self.assertNotEqual(result.returncode, 0)
                self.assertIn(b"is the same file as", result.stderr)
                self.assertEqual(
                    (self.read_file("k.ll").decode(), sorted(os.listdir(self.work_directory))), (SOURCE, names)
                )

    def test_file_size_limit_leaves_no_temporary_file(self):
        self.write_file("output", "old")
        self.write_file("stdout", "")
        names = sorted(os.listdir(self.work_directory))
        for command in self.writing_commands:
            status, message = self.run_with_size_limit(*command, "output")
            self.assertEqual(status, 1)
            self.assertRegex(message, "error: cannot write 'output': File too large")
            self.assertEqual((self.read_file("output"), sorted(os.listdir(self.work_directory))), (b"old", names))

    def test_write_failure_on_standard_output_is_reported(self):
        commands = [(*command, "-") for command in self.writing_commands]
        commands += [(program, flag) for program in (RIPTIDE, SIMULATOR) for flag in ("--help", "--version")]
        commands += [
            (*COMPILE_COMMAND, "k.ll", "-filetype=null", "--stats"),
            (SIMULATOR, "disasm", "k.o"),
            (SIMULATOR, "check", "k.o"),
            (SIMULATOR, "run", "k.o", "k.json"),
            (SIMULATOR, "diff", "k.ll", "k.o", "k.o"),
        ]
        for command in commands:
            with self.subTest(command=command[1:]):
                status, message = self.run_with_size_limit(*command)
                self.assertEqual(status, 2 if "diff" in command else 1)
                self.assertRegex(message, rf"\A{command[0].name}: error: .*File too large\n\Z")

    def test_control_characters_in_names_are_escaped(self):
        name = r"é\1B[2J\7F\C2\9B"
        source = SOURCE.replace("@k", f'@"{name}"')
        self.write_file("k.ll", source)
        self.write_file(
            "bad.ll", source.replace("ret void", "call void @llvm.amdgcn.s.wait.dscnt(i16 0)\n ret void")
        )
        raw_name = "é\x1b[2J\x7f\x9b"
        self.write_file("k.json", format_launch(make_case([], name=raw_name, kernel=raw_name)))
        for command in (
            (*COMPILE_COMMAND, "k.ll", "-filetype=obj", "-o", "k.o", "--stats"),
            (*COMPILE_COMMAND, "bad.ll"),
            (*COMPILE_COMMAND, "k.ll", "-filetype=null", "--print-after=import"),
            (SIMULATOR, "disasm", "k.o"),
            (SIMULATOR, "run", "k.o", "k.json"),
            (SIMULATOR, "diff", "k.ll", "k.o", "k.o"),
            (SIMULATOR, "check", raw_name),
        ):
            with self.subTest(command=command[1:]):
                result = self.run_command(*command)
                text = (result.stdout + result.stderr).decode()
                self.assertIn(name, text)
                self.assertNotRegex(text, CONTROL_CHARACTER_PATTERN)
