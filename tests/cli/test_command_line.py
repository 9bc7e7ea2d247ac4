"""The `riptide` command: options, inputs, outputs, statistics and diagnostics for invalid input."""

import json
import os
import pty
import re
import stat
import subprocess
import time

from harness.ir import format_function, generate_metadata_chain, make_ir_loader
from harness.toolchain import HSA_OPTION, LLC, RIPTIDE, ROOT, ToolchainTest

load_ir = make_ir_loader(__file__)

TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n'
KERNEL = """define amdgpu_kernel void @store(ptr addrspace(1) %out) #0 {
  store i32 7, ptr addrspace(1) %out
  ret void
}
"""
MODULE = TRIPLE + KERNEL + "attributes #0 = { nounwind }\n"
CPU_OPTION = "-mcpu=gfx942"


class CommandLineTest(ToolchainTest):
    def setUp(self):
        super().setUp()
        self.write_file("k.ll", MODULE)

    def run_compiler(self, *flags, source=MODULE):
        return self.run_checked(RIPTIDE, *flags, stdin=source).decode()


class OptionTest(CommandLineTest):
    def test_pass_times_cover_reading_to_writing_and_sum_to_total(self):
        report = self.run_command(RIPTIDE, CPU_OPTION, "k.ll", "--time-passes").stderr.decode()
        times = {name: float(milliseconds) for milliseconds, name in re.findall(r"(\S+) ms  (\S+)", report)}
        total = times.pop("total")
        self.assertLessEqual({"start-up", "read", "import", "isel", "encode", "write"}, times.keys())
        rounding_error = 0.0005 * (len(times) + 1)
        self.assertAlmostEqual(sum(times.values()), total, delta=rounding_error)

    def test_default_output_name_derives_from_input(self):
        self.assertEqual(self.run_checked(RIPTIDE, CPU_OPTION, "k.ll"), b"")
        self.run_checked(RIPTIDE, CPU_OPTION, "k.ll", "-filetype=obj")
        self.run_checked(RIPTIDE, CPU_OPTION, "k.ll", "-filetype=null")
        self.assertEqual(sorted(os.listdir(self.work_directory)), ["k.ll", "k.o", "k.s"])
        self.assertIn(b"s_endpgm", self.read_file("k.s"))
        self.assertEqual(self.read_file("k.o")[:4], b"\x7fELF")

    def test_equivalent_option_spellings_give_same_output(self):
        expected = self.run_compiler(CPU_OPTION)
        for flags in (
            ["--mcpu=gfx942"],
            ["-mcpu", "gfx942", "-o=-", "-"],
            [CPU_OPTION, "-O2", "-O=2", "--O", "2"],
            [CPU_OPTION, "-relocation-model=pic", "--filetype", "asm", "--", "-"],
            [CPU_OPTION, "-global-isel=0", "-verify-machineinstrs", "-global-isel-abort", "2", "--verify"],
        ):
            with self.subTest(flags):
                self.assertEqual(self.run_compiler(*flags), expected)

    def test_target_options_override_module_attributes(self):
        source = TRIPLE + KERNEL + 'attributes #0 = { "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" }'
        self.assertRegex(self.run_compiler(source=source), r"(?s)amdhsa--gfx1100.*wavefront_size: 64")
        self.assertRegex(
            self.run_compiler("-mcpu=gfx1030", "-mattr=+wavefrontsize32", source=source),
            r"(?s)amdhsa--gfx1030.*wavefront_size: 32",
        )
        self.assertIn(
            "amdgcn-mesa-mesa3d--gfx1100", self.run_compiler("-mtriple=amdgcn-mesa-mesa3d", source=source)
        )

    def test_missing_triple_defaults_to_amdhsa(self):
        source = MODULE.removeprefix(TRIPLE)
        self.assertIn("amdgcn-amd-amdhsa--gfx942", self.run_compiler(CPU_OPTION, source=source))
        self.assertIn("amdgcn----gfx942", self.run_compiler(CPU_OPTION, "-march=amdgcn", source=source))

    def test_abi_options_reach_kernel_descriptor(self):
        self.assertIn(
            ".amdhsa_code_object_version 5", self.run_compiler(CPU_OPTION, "-amdhsa-code-object-version=5")
        )
        self.assertIn(
            "float_denorm_mode_32 0", self.run_compiler(CPU_OPTION, "-denormal-fp-math-f32=preserve-sign")
        )

    def test_help_version_and_list_options(self):
        self.assertIn("-filetype", self.run_compiler("--help"))
        self.assertRegex(self.run_compiler("--version"), r"^riptide \d+\.\d+")
        self.assertIn("gfx803 fiji polaris10 polaris11\n", self.run_compiler("--list-cpus"))
        self.assertIn("cumode\n", self.run_compiler("-mattr=help"))


class InputFormatTest(CommandLineTest):
    def test_text_bitcode_and_stdin_give_identical_objects(self):
        self.run_checked("llvm-as-22", "k.ll")
        self.write_file("fenêtre 1.ll", "\ufeff" + MODULE.replace("\n", "\r\n"))
        flags = RIPTIDE, CPU_OPTION, "-filetype=obj", "-o", "-"
        expected = self.run_checked(*flags, "k.ll")
        self.assertEqual(self.run_checked(*flags, "k.bc"), expected)
        self.assertEqual(self.run_checked(*flags, stdin=self.read_file("k.bc")), expected)
        self.assertEqual(self.run_checked(*flags, "fenêtre 1.ll"), expected)

    def test_typed_pointers_and_legacy_data_layout_are_upgraded(self):
        legacy_source = 'target datalayout = "e-p:32:32"\n' + MODULE.replace(
            "ptr addrspace(1)", "i32 addrspace(1)*"
        )
        self.assertEqual(self.run_compiler(CPU_OPTION, source=legacy_source), self.run_compiler(CPU_OPTION))


class OutputPathTest(CommandLineTest):
    def test_overwriting_output_preserves_mode_and_symlink(self):
        self.write_file("real.s", "old").chmod(0o640)
        (self.work_directory / "link.s").symlink_to("real.s")
        self.run_checked(RIPTIDE, CPU_OPTION, "k.ll", "-o", "link.s")
        self.assertTrue((self.work_directory / "link.s").is_symlink())
        self.assertEqual(self.read_file("real.s").decode(), self.run_compiler(CPU_OPTION))
        self.assertEqual(stat.S_IMODE((self.work_directory / "real.s").stat().st_mode), 0o640)

    def test_output_can_be_fifo_or_file_descriptor(self):
        os.mkfifo(self.work_directory / "pipe")
        reader = os.open(self.work_directory / "pipe", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        self.run_checked(RIPTIDE, CPU_OPTION, "k.ll", "-o", "pipe")
        self.assertEqual(os.read(reader, 1 << 16).decode(), self.run_compiler(CPU_OPTION))
        self.assertEqual(self.run_compiler(CPU_OPTION, "-o", "/dev/fd/1"), self.run_compiler(CPU_OPTION))


class MultipleInputTest(CommandLineTest):
    def test_each_input_gets_separate_output(self):
        names = [f"k{i}" for i in range(9)]
        for name in names:
            self.write_file(name + ".ll", MODULE.replace("@store", "@" + name))
        for job_options in (["-j1"], ["-j", "3"], ["-j=0"], []):
            self.run_checked(
                RIPTIDE, CPU_OPTION, "-filetype=hsaco", *job_options, *(name + ".ll" for name in names)
            )
            for name in names:
                expected = self.run_checked(RIPTIDE, CPU_OPTION, "-filetype=hsaco", name + ".ll", "-o", "-")
                self.assertEqual(self.read_file(name + ".hsaco"), expected)
                os.remove(self.work_directory / (name + ".hsaco"))

    def test_failed_inputs_are_named_and_others_still_compile(self):
        self.write_file("text.ll", "nonsense")
        self.write_file("asm.ll", 'module asm "s_nop 0"')
        result = self.run_command(RIPTIDE, CPU_OPTION, "text.ll", "asm.ll", "k.ll")
        self.assertEqual(result.returncode, 1)
        self.assertEqual(
            sorted(re.findall(r"^riptide: error: ([^:]*):", result.stderr.decode(), re.M)), ["asm.ll", "text.ll"]
        )
        self.assertEqual([path.name for path in self.work_directory.glob("*.s")], ["k.s"])

    def test_corrupt_bitcode_does_not_stop_other_inputs(self):
        self.write_file("corrupt.bc", self.run_checked("llvm-as-22", "k.ll", "-o", "-")[:400])
        result = self.run_command(RIPTIDE, CPU_OPTION, "-j2", "corrupt.bc", "k.ll")
        self.assertEqual(result.returncode, 1)
        self.assertIn(b"error: corrupt.bc: ", result.stderr)
        self.assertEqual([path.name for path in self.work_directory.glob("*.s")], ["k.s"])

    def test_conflicting_output_paths_are_rejected(self):
        for inputs, message in ((["k.ll", "./k.bc"], b"would both be written"), (["k.ll", "-"], b"standard input")):
            self.assertIn(message, self.run_command(RIPTIDE, CPU_OPTION, *inputs).stderr)
        self.assertEqual(os.listdir(self.work_directory), ["k.ll"])


class StatisticsTest(CommandLineTest):
    def get_statistics(self, body, cpu=CPU_OPTION, definitions="", occupancy=None):
        """Returns the kernel's statistics. Asserts that the occupancy equals `occupancy`, or llc's by default."""
        source = (
            definitions
            + "\n"
            + format_function('amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="1,64"', body, "ret void")
        )
        (statistics,) = json.loads(self.run_compiler(cpu, "--stats=json", "-filetype=null", source=source))[
            "functions"
        ]
        assembly = self.compile_to_assembly(source, HSA_OPTION, cpu, compiler=LLC)
        self.assertEqual(statistics["occupancy"], occupancy or int(re.search(r"; Occupancy: (\d+)", assembly)[1]))
        return statistics

    def test_occupancy_matches_llc_and_names_limiting_resource(self):
        for cpu in ("-mcpu=gfx803", "-mcpu=gfx900", CPU_OPTION, "-mcpu=gfx1100"):
            with self.subTest(cpu):
                self.assertEqual(self.get_statistics("", cpu)["limited_by"], "")
                statistics = self.get_statistics('call void asm sideeffect "", "~{v129}"()', cpu)
                self.assertEqual((statistics["limited_by"], statistics["vgprs"]), ("vgprs", 130))
                statistics = self.get_statistics(
                    "store volatile i8 0, ptr addrspace(3) @lds",
                    cpu,
                    "@lds = addrspace(3) global [8192 x i8] poison",
                )
                self.assertEqual((statistics["limited_by"], statistics["lds_bytes"]), ("lds", 8192))
        # Of a SIMD's 800 SGPRs, each wave takes 112 and 16 more for the trap handler.
        statistics = self.get_statistics('call void asm sideeffect "", "~{s99}"()', "-mcpu=gfx900", occupancy=6)
        self.assertEqual(statistics["limited_by"], "sgprs")

    def test_table_and_json_match_object(self):
        table = self.run_compiler(CPU_OPTION, "--stats", "-filetype=obj", "k.ll").splitlines()
        (statistics,) = json.loads(self.run_compiler(CPU_OPTION, "--stats=json", "k.ll"))["functions"]
        self.assertEqual(
            table[1].split(),
            [
                str(statistics["sgprs"]),
                str(statistics["vgprs"]),
                "0",
                "8",
                "-",
                "0",
                "0",
                "0/0",
                str(statistics["code_bytes"]),
                "store",
            ],
        )
        self.assertRegex(
            self.read_file("k.s").decode(),
            rf"(?s)sgpr_count: +{statistics['sgprs']}\n.*vgpr_count: +{statistics['vgprs']}\n",
        )
        self.assertIn(
            f"{statistics['code_bytes']:016x} T store", self.run_checked("llvm-nm-22", "-S", "k.o").decode()
        )

    def test_statistics_are_separate_from_output_and_in_input_order(self):
        result = self.run_command(RIPTIDE, CPU_OPTION, "--stats", "k.ll", "-o", "-")
        self.assertEqual((result.stdout.decode(), result.stderr[:5]), (self.run_compiler(CPU_OPTION), b"SGPRs"))
        self.write_file('é".ll', MODULE)
        lines = self.run_compiler(CPU_OPTION, "--stats=json", 'é".ll', "k.ll").splitlines()
        self.assertEqual([json.loads(line)["input"] for line in lines], ['é".ll', "k.ll"])


class TerminalTest(CommandLineTest):
    def capture_terminal_output(self, *arguments, delay_seconds=0, **environment):
        """Returns what the compiler writes to a pseudo-terminal. Standard input closes after `delay_seconds`."""
        master_fd, slave_fd = pty.openpty()
        self.addCleanup(os.close, master_fd)
        self.addCleanup(os.close, slave_fd)
        with subprocess.Popen(
            [RIPTIDE, *arguments], stdin=subprocess.PIPE, stderr=slave_fd, env={"TERM": "xterm", **environment}
        ) as process:
            if delay_seconds:
                # The write exceeds the pipe capacity, so it returns only after the compiler has started to read.
                process.stdin.write(MODULE.encode() + b" " * (1 << 20))
                time.sleep(delay_seconds)
        os.write(slave_fd, b".")
        text = b""
        while not text.endswith(b"."):
            text += os.read(master_fd, 1)
        return text[:-1]

    def test_errors_are_coloured_unless_disabled(self):
        self.assertIn(b"\33[31merror:", self.capture_terminal_output("-x=c"))
        self.assertTrue(self.capture_terminal_output("-x=c", NO_COLOR="1").startswith(b"riptide: error:"))
        self.assertTrue(self.capture_terminal_output("-x=c", TERM="dumb").startswith(b"riptide: error:"))

    def test_progress_line_is_printed_and_erased(self):
        self.assertEqual(
            self.capture_terminal_output(CPU_OPTION, "-filetype=null", delay_seconds=0.6),
            b"\r\33[Kriptide: 1 of 1 functions\r\33[K",
        )


class DocumentationTest(CommandLineTest):
    def test_documentation_lists_every_option(self):
        options = set(re.findall(r"(?:^  |, )(--?[a-z][\w-]*)", self.run_compiler("--help"), re.M))
        self.assertGreater(len(options), 20)
        for page in ("riptide.1", "command-line.md"):
            text = (ROOT / "docs" / page).read_text().replace("\\-", "-")
            self.assertEqual({option for option in options if option not in text}, set(), page)


class InvalidInputTest(CommandLineTest):
    def assert_rejected(self, pattern, *flags, source=MODULE):
        """Asserts exit status 1, exactly one diagnostic that matches `pattern`, and an unchanged output file."""
        self.write_file("out", "old")
        original_names = sorted(os.listdir(self.work_directory))
        result = self.run_command(RIPTIDE, "-o", "out", *flags, stdin=source)
        message = result.stderr.decode()
        self.assertEqual((result.returncode, result.stdout, message.count("error:")), (1, b"", 1), message)
        self.assertRegex(message, "^riptide: error: .*" + pattern)
        self.assertEqual(self.read_file("out"), b"old")
        self.assertEqual(sorted(os.listdir(self.work_directory)), original_names)

    def test_invalid_options_are_rejected(self):
        self.assert_rejected("unknown option '-frobnicate'", CPU_OPTION, "-frobnicate")
        self.assert_rejected("unknown option '-mcp=gfx942'", "-mcp=gfx942")
        self.assert_rejected("unknown option '-output'", CPU_OPTION, "-output")
        self.assert_rejected("-mcpu needs a value", "-mcpu")
        self.assert_rejected("-O takes .* not '4'", CPU_OPTION, "-O4")
        self.assert_rejected("-filetype takes .* not 'exe'", CPU_OPTION, "-filetype=exe")
        self.assert_rejected("-stop-after cannot apply", CPU_OPTION, "-stop-after=finalize-isel")
        self.assert_rejected("more than one input", CPU_OPTION, "k.ll", "k.ll")
        self.assert_rejected("machine IR", CPU_OPTION, "k.mir")

    def test_invalid_targets_are_rejected(self):
        self.assert_rejected("no processor")
        self.assert_rejected("did you mean 'gfx1100'", "-mcpu=gfx1100x")
        self.assert_rejected("did you mean 'gfx942'", "-mcpu=GFX942")
        self.assert_rejected("did you mean 'tahiti'", "-mcpu=tahitti")
        self.assert_rejected("give gfx942 alone", "-mcpu=gfx942:xnack-")
        self.assert_rejected("--list-cpus shows", "-mcpu=sm_90")
        self.assert_rejected("did you mean 'wavefrontsize64'", CPU_OPTION, "-mattr=+wavefront-size64")
        self.assert_rejected("did you mean '--filetype'", CPU_OPTION, "--file-type=obj")
        self.assert_rejected("at most 1024", CPU_OPTION, "-j99999")
        self.assert_rejected("unknown processor 'gfx999'", "-mcpu=gfx999")
        self.assert_rejected("unknown feature 'warp-drive'", CPU_OPTION, "-mattr=+warp-drive")
        self.assert_rejected("wave32 needs gfx10", CPU_OPTION, "-mattr=+wavefrontsize32")
        self.assert_rejected(
            "x86_64.*not for an AMD GPU", CPU_OPTION, source='target triple = "x86_64-pc-linux-gnu"'
        )
        self.assert_rejected("needs code object version 6", "-mcpu=gfx11-generic", "-amdhsa-code-object-version=5")

    def test_conflicting_function_targets_are_rejected(self):
        def format_function_pair(attribute, first_value, second_value):
            first = format_function(f'void @a() "{attribute}"="{first_value}"', "ret void")
            return first + format_function(f'void @b() "{attribute}"="{second_value}"', "ret void")

        self.assert_rejected(
            "both gfx900 and gfx942", source=format_function_pair("target-cpu", "gfx900", "gfx942")
        )
        self.assert_rejected(
            "disagree about the wave size",
            "-mcpu=gfx1100",
            source=format_function_pair("target-features", "+wavefrontsize32", "+wavefrontsize64"),
        )

    def test_unreadable_input_is_rejected(self):
        self.run_checked("llvm-as-22", "k.ll")
        self.assert_rejected("cannot read 'missing.ll': No such file", CPU_OPTION, "missing.ll")
        self.assert_rejected(r"cannot read '\.': Is a directory", CPU_OPTION, ".")
        self.assert_rejected(
            "<stdin>:3:3: invalid IR in function 'store': expected an instruction", CPU_OPTION,
            source=MODULE.replace("store i32", "stir i32")
        )
        self.assert_rejected("UTF-16", CPU_OPTION, source=MODULE.encode("utf-16"))
        self.assert_rejected("the bitcode is truncated", CPU_OPTION, source=self.read_file("k.bc")[:400])
        self.assert_rejected("nested more than 256", CPU_OPTION, source="@g = global " + "[1 x " * 100000)

    def test_corrupt_bitcode_never_crashes(self):
        bitcode = self.run_checked("llvm-as-22", stdin=MODULE)
        statuses = set()
        for position in range(len(bitcode) - 900, len(bitcode) - 300, 3):
            corrupt = bitcode[:position] + bytes([bitcode[position] ^ 16]) + bitcode[position + 1:]
            statuses.add(self.run_command(RIPTIDE, CPU_OPTION, "-filetype=null", stdin=corrupt).returncode)
        self.assertEqual(statuses, {0, 1})

    def test_long_metadata_chain_is_accepted(self):
        for is_distinct in (False, True):
            source = generate_metadata_chain(200_000, is_distinct)
            self.assertEqual(self.run_command(RIPTIDE, CPU_OPTION, "-filetype=null", stdin=source).returncode, 0)

    def test_invalid_ir_is_rejected(self):
        invalid_source = "define i32 @f() {\n%a = add i32 %b, 1\n%b = add i32 %a, 1\nret i32 %b\n}"
        bitcode = self.run_checked("llvm-as-22", "-disable-verify", stdin=invalid_source)
        for source in (invalid_source, bitcode):
            self.assert_rejected(
                "invalid IR in function 'f': the 'add' of type i32 does not dominate", CPU_OPTION, source=source
            )

    def test_exceeding_processor_capabilities_is_rejected(self):
        self.assert_rejected("LDS", CPU_OPTION, source=load_ir("oversized_lds.ll"))
        self.assert_rejected("permlane64", CPU_OPTION, source=load_ir("permlane64.ll"))

    def test_unsupported_module_contents_are_rejected(self):
        self.assert_rejected(
            "in 'p'.*LDS", CPU_OPTION, source="@l = addrspace(3) global i8 poison\n@p = global ptr addrspace(3) @l"
        )
        self.assert_rejected(
            "in 'big'.*1 GiB", CPU_OPTION, source="@big = constant [4000000000 x i8] zeroinitializer"
        )
        self.assert_rejected("module-level inline assembly", CPU_OPTION, source='module asm "s_nop 0"')

    def test_unwritable_output_is_reported(self):
        self.assert_rejected("cannot write 'missing/k.s': No such file", CPU_OPTION, "-o", "missing/k.s")
        self.assert_rejected(r"cannot write '\.': Is a directory", CPU_OPTION, "-o", ".")
