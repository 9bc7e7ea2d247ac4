"""The fuzzer in tools/fuzz: it detects miscompilations, and reduces them without adding undefined behaviour."""

import os
import re
import shutil
import sys

from harness.ir import make_ir_loader
from harness.toolchain import RIPTIDE, ROOT, SIMULATOR, ToolchainTest

FUZZER = ROOT / "tools/fuzz"
sys.path.insert(0, str(FUZZER))
from context import FEATURES, TargetProfile  # noqa: E402
from host import Host, HostFailure  # noqa: E402
from program import Program, generate_program  # noqa: E402
from undefined import passes_static_checks  # noqa: E402

load_ir = make_ir_loader(__file__)

FULL_PROFILE = TargetProfile(64, frozenset(FEATURES))

# A compiler that replaces every xor with an or, then runs riptide.
FAULTY_COMPILER = f"""
import subprocess, sys
*options, module, _, output = sys.argv[1:]
text = open(module).read().replace("= xor ", "= or ")
subprocess.run(["{RIPTIDE}", *options, "-o", output], input=text, text=True, check=True)
"""

# An interpreter that runs lli, and inverts every output byte on its first invocation.
FAULTY_INTERPRETER = """#!{python}
import pathlib, subprocess, sys
output = subprocess.run(["{lli}", *sys.argv[1:]], stdout=subprocess.PIPE, check=True).stdout
marker = pathlib.Path("has-run")
sys.stdout.buffer.write(output if marker.exists() else bytes(byte ^ 255 for byte in output))
marker.touch()
"""


def make_program(body):
    return Program("k", load_ir("conditional_store.ll", body=body), 32, 1, 64, [bytes(256)], [])


class FuzzerTest(ToolchainTest):
    def run_fuzzer(self, *options):
        return self.run_command(sys.executable, FUZZER, "--simulator", SIMULATOR, "--out", "failures", *options)

    def test_generation_is_deterministic_per_seed(self):
        self.assertEqual(generate_program(5, FULL_PROFILE), generate_program(5, FULL_PROFILE))
        self.assertNotEqual(
            generate_program(5, FULL_PROFILE).text, generate_program(6, FULL_PROFILE).text.replace("p6", "p5")
        )

    def test_generated_programs_have_no_undefined_behaviour(self):
        host = Host.build_model(self.work_directory)
        for seed in range(24):
            program = generate_program(seed, FULL_PROFILE)
            self.assertTrue(passes_static_checks(program.text))
            self.assertEqual(
                host.run_programs([program], self.work_directory, checked=True, reverse_lanes=True),
                host.run_programs([program], self.work_directory),
            )

    def test_generated_programs_cover_ir_constructs(self):
        text = "".join(generate_program(seed, FULL_PROFILE).text for seed in range(400))
        patterns = (
            r"or disjoint", r"add nsw", r"sub nuw", r"shr exact", r"zext nneg", r"icmp samesign", r"!range",
            r"call range", r"= freeze", r"lifetime\.end", r"memcpy\.p3\.p5", r"memmove.*, i\d+ %", r"memset",
            r"byval", r"va_arg", r"alloca i32, i\d+ %", r"stackrestore", r"= tail call .* @", r"musttail call .* @",
            r"tail call [^@(]* %v", r" inreg ", r"@lds\.0", r"amdgpu-num-sgpr",
        )
        self.assertEqual([pattern for pattern in patterns if not re.search(pattern, text)], [])

    def test_checked_run_accepts_unused_poison(self):
        program = make_program(
            "%sum = or disjoint i32 %id, 2\n%bit = and i32 %id, 2\n%is_clear = icmp eq i32 %bit, 0\n"
            "%x = select i1 %is_clear, i32 %sum, i32 0"
        )
        [[result]] = Host.build_model(self.work_directory).run_programs(
            [program], self.work_directory, checked=True
        )
        self.assertEqual(list(result[:24:4]), [0, 3, 0, 0, 0, 7])

    def test_result_that_depends_on_frozen_poison_is_not_confirmed(self):
        host = Host.build_model(self.work_directory)
        program = make_program("%sum = or disjoint i32 %id, 1\n%x = freeze i32 %sum")
        with self.assertRaisesRegex(HostFailure, "different results"):
            host.confirm_result(program, host.run_programs([program], self.work_directory)[0], self.work_directory)

    def test_host_model_tracks_active_lanes(self):
        program = make_program("%x = call i32 @llvm.amdgcn.ballot.i32(i1 true)")
        results = Host.build_model(self.work_directory).run_programs([program], self.work_directory, checked=True)
        self.assertEqual(results, [[(bytes(4) + b"\xaa" * 4) * 32]])

    def test_checked_run_rejects_undefined_behaviour(self):
        host = Host.build_model(self.work_directory)
        for body in (
            "%x = shl i32 1, %id",
            "%x = udiv i32 %id, 0",
            "%sum = or disjoint i32 %id, 1\n%x = mul i32 %sum, 0",
            "%x = sub nuw i32 %id, 2",
            "%x = add nsw i32 %id, 2147483640",
            "%x = lshr exact i32 %id, 1",
            "%unused = call range(i32 0, 2) i32 @llvm.amdgcn.workitem.id.x()\n%x = add i32 %id, 1",
            "%x = load i32, ptr addrspace(1) %lane_ptr, align 4, !range !{i32 1, i32 2}",
            "%before = getelementptr inbounds i32, ptr addrspace(1) %out, i32 -1\n"
            "%reloaded = getelementptr i32, ptr addrspace(1) %before, i32 1\n"
            "%x = load i32, ptr addrspace(1) %reloaded, align 4",
            "%x = add i32 %id, 1\ncall void @llvm.lifetime.end.p5(ptr addrspace(5) %array)\n"
            "store i32 0, ptr addrspace(5) %array, align 4",
            "%saved = call ptr addrspace(5) @llvm.stacksave.p5()\n"
            "%dynamic = alloca i32, i32 %id, align 4, addrspace(5)\n%x = add i32 %id, 1\n"
            "call void @llvm.stackrestore.p5(ptr addrspace(5) %saved)\n"
            "store i32 0, ptr addrspace(5) %dynamic, align 4",
            "%x = add i32 %id, 1\ncall void @llvm.memset.p5.i32(ptr addrspace(5) %array, i8 0, i32 %id, i1 false)",
            "%x = extractelement <4 x i32> zeroinitializer, i32 %id",
            "%x = fptoui float -4.0 to i32",
            "%nan = fdiv float 0.0, 0.0\n%x = bitcast float %nan to i32",
            "%x = load i32, ptr addrspace(3) @lds, align 4",
            "%x = load i32, ptr addrspace(1) %lane_ptr, align 8",
            "%far = getelementptr i32, ptr addrspace(1) %lane_ptr, i32 64\n"
            "%x = load i32, ptr addrspace(1) %far, align 4",
            "%x = add i32 %id, 1\nstore i32 %x, ptr addrspace(1) %out, align 4",
            "%x = call i32 @llvm.amdgcn.readlane.i32(i32 %id, i32 0)",
            "%x = add i32 %id, 1\ncall void @llvm.amdgcn.s.barrier()",
        ):
            with self.subTest(body), self.assertRaisesRegex(HostFailure, "undefined"):
                host.run_programs([make_program(body)], self.work_directory, checked=True)

    def test_correct_compiler_has_no_failures(self):
        """Excludes llc's known faults: irreducible loops, odd-width vector arguments and missing wait states."""
        result = self.run_fuzzer(
            "--compiler", "llc-22", "--cpu", "gfx942", "--programs", "10", "--shrink", "0", "--without",
            "irreducible,odd", "--no-check",
        )
        self.assertEqual((result.returncode, result.stdout), (0, b"10 programs, 0 failures\n"))

    def run_fuzzer_with_interpreter(self, script, program_count):
        self.write_file("lli-22", script).chmod(0o755)
        return self.run_command(
            "env", f"PATH={self.work_directory}:{os.environ['PATH']}", sys.executable, FUZZER, "--programs",
            program_count, "--jobs", "1", "--cpu", "gfx942",
        )

    def test_host_failure_does_not_abort_other_programs(self):
        script = (
            f'#!/bin/sh\nfor last; do :; done\nllvm-nm-22 "$last" | grep -q " p2$" && exit 9\n'
            f'exec {shutil.which("lli-22")} "$@"\n'
        )
        result = self.run_fuzzer_with_interpreter(script, 5)
        self.assertEqual((result.returncode, result.stdout), (2, b"4 programs, 0 failures\n"))
        self.assertEqual(result.stderr, b"error: the reference run failed for p2: lli-22 exited with status 9\n")

    def test_wrong_host_result_is_not_reported_as_compiler_failure(self):
        script = FAULTY_INTERPRETER.format(python=sys.executable, lli=shutil.which("lli-22"))
        result = self.run_fuzzer_with_interpreter(script, 1)
        self.assertEqual((result.returncode, result.stdout), (2, b"1 programs, 0 failures\n"))
        self.assertIn(b"p0: two reference runs give different results", result.stderr)

    def test_miscompiled_program_is_saved_and_reduced(self):
        compiler = f"{sys.executable} {self.write_file('faulty.py', FAULTY_COMPILER)}"
        result = self.run_fuzzer(
            "--compiler", compiler, "--cpu", "gfx942", "--programs", "1", "--shrink-seconds", "10"
        )
        self.assertEqual(result.returncode, 1, result.stderr)
        original, reduced = (
            self.read_file(f"failures/p0-gfx942-64/{name}.ll").decode() for name in ("program", "reduced")
        )
        self.assertTrue(reduced.startswith("; result: buffer"))
        self.assertIn("= xor ", reduced)
        self.assertLess(reduced.count(" = "), original.count(" = "))
