"""Runs the static checker, `riptide-sim check`, on assembly programs.

A target is a processor name with an optional feature, such as "gfx1100+wavefrontsize64". A program separates its
statements with semicolons, and may enclose a fix (a wait or a hazard mitigation) in angle brackets.
"""

import re

from harness.toolchain import HSA_TRIPLE, SIMULATOR, ToolchainTest

FIX_PATTERN = re.compile(r"<([^<>]*)>")


def get_target_options(target):
    processor, _, feature = target.partition("+")
    return [f"-mcpu={processor}"] + ([f"-mattr=+{feature}"] if feature else [])


def format_assembly_function(name, program):
    body = program.replace(";", "\n")
    return f".text\n.p2align 8\n.type {name},@function\n{name}:\n{body}\n.size {name}, .-{name}\n"


class CheckerTest(ToolchainTest):
    triple = HSA_TRIPLE

    def check_object(self, target):
        """Returns the checker's exit status and output for a.o."""
        options = ["--wave-size=64"] if target.endswith("+wavefrontsize64") else []
        result = self.run_command(SIMULATOR, "check", "a.o", *options)
        self.assertEqual(result.stderr, b"")
        return result.returncode, result.stdout.decode()

    def check_assembly(self, target, assembly):
        self.assemble_object(assembly, *get_target_options(target), output="a.o", triple=self.triple)
        return self.check_object(target)

    def assert_only_faulty_program_is_reported(self, target, faulty, correct, pattern):
        with self.subTest(target=target, faulty=faulty):
            status, output = self.check_assembly(target, format_assembly_function("f", correct))
            self.assertEqual(status, 0, output)
            status, output = self.check_assembly(target, format_assembly_function("f", faulty))
            self.assertEqual(status, 1)
            self.assertRegex(output, pattern)

    def assert_fixes_are_required(self, cases, prologue="", epilogue=""):
        """For each (target, program, pattern), asserts a matching diagnostic without the fix, and none with it."""
        for target, program, pattern in cases:
            program = prologue + program + epilogue
            self.assert_only_faulty_program_is_reported(
                target, FIX_PATTERN.sub("", program), FIX_PATTERN.sub(r"\1", program), pattern
            )
