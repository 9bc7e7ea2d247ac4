"""Riptide's reader agrees with LLVM's reader and verifier. tools/check-reader makes the comparison."""

import re
import sys

from harness.ir import format_function, get_input_directory
from harness.toolchain import BIN, ROOT, ToolchainTest

sys.path.insert(0, str(ROOT / "tools/fuzz"))
from context import FEATURES, TargetProfile  # noqa: E402
from program import generate_program  # noqa: E402

CHECK_READER = BIN / "check-reader"
CONSTRUCTS = get_input_directory(__file__) / "constructs.ll"
TYPED_POINTERS = get_input_directory(__file__) / "typed_pointers.ll"


class ReaderTest(ToolchainTest):
    def compare_readers(self, *arguments):
        """Returns the input count of each kind of result. Fails if check-reader reports a failure."""
        result = self.run_command(CHECK_READER, *arguments)
        report = (result.stdout + result.stderr).decode(errors="replace")
        self.assertEqual(result.returncode, 0, report)
        return {kind: int(count) for count, kind in re.findall(r"^ *(\d+)  (.*)$", report, re.MULTILINE)}

    def assemble_bitcode(self, path, assembler="llvm-as-22"):
        """Returns the name of the bitcode file, or None if `assembler` rejects the text at `path`."""
        name = f"{path.parent.name}-{path.stem}.bc"
        # Bitcode records the input's path, which would make the mutants depend on the location of the repository.
        return name if self.run_command(assembler, "-o", name, stdin=path.read_bytes()).returncode == 0 else None

    def assert_equal_dumps(self, paths):
        self.assertEqual(self.compare_readers(*paths), {"equal": len(paths)})

    def test_repository_modules(self):
        # llvm-as rejects the templates, the invalid inputs and the syntax of newer versions.
        texts = sorted([*(ROOT / "examples").rglob("*.ll"), *(ROOT / "tests").rglob("*.ll")])
        pairs = [(text, self.assemble_bitcode(text)) for text in texts]
        counts = self.compare_readers(*(path for pair in pairs if pair[1] for path in pair))
        self.assertGreater(counts["equal"], 100)

    def test_random_programs(self):
        profile = TargetProfile(64, frozenset(FEATURES))
        texts = [self.write_file(f"{seed}.ll", generate_program(seed, profile).text) for seed in range(10)]
        self.assert_equal_dumps([*texts, *map(self.assemble_bitcode, texts)])

    def test_typed_pointers(self):
        self.assert_equal_dumps([TYPED_POINTERS, self.assemble_bitcode(TYPED_POINTERS, "llvm-as-14")])

    def test_mutants(self):
        old_bitcode = self.assemble_bitcode(TYPED_POINTERS, "llvm-as-14")
        for path in (CONSTRUCTS, self.assemble_bitcode(CONSTRUCTS), old_bitcode):
            with self.subTest(path):
                counts = self.compare_readers("--mutate", 500, "--seed", 1, path)
                self.assertEqual(sum(counts.values()), 500)
                self.assertGreater(min(counts["equal"], counts["both reject"]), 20)

    def test_dump_has_the_syntax_of_the_input(self):
        """Both sides share the printer, so the comparison cannot detect a field that it omits."""
        dump = self.run_checked(CHECK_READER, "--print", "riptide", CONSTRUCTS).decode()
        instructions = re.findall(r"^  (?:%\S+ = )?\w.*", CONSTRUCTS.read_text(), re.MULTILINE)
        self.assertGreater(len(instructions), 25)
        for instruction in instructions:
            self.assertIn(instruction.split(", !")[0], dump)
        for line in (
            "%only.in.body = type <{ i8, %pair }>",
            '@bytes = private constant [4 x i8] c"a\\00\\22b", addrspace(4), dso_local, section "strings", align 4',
            "@wide = global i128 18446744073709551616, addrspace(1)",
            "declare range(i32 0, 16) i32 @external(ptr nonnull dereferenceable(8), i8 signext, ...) "
            "memory(argmem: read)",
            '!0 = !DIFile(filename: "kernel.c", directory: "/source")',
        ):
            self.assertIn(line, dump.splitlines())

    def test_disagreement_is_a_failure(self):
        # LLVM accepts a variable that is larger than its address space.
        text = self.write_file("large.ll", "@large = addrspace(3) global [4294967296 x i8] poison")
        result = self.run_command(CHECK_READER, text)
        self.assertEqual(result.returncode, 1)
        self.assertIn(b"large.ll: only Riptide rejects", result.stdout)

    def test_harmless_difference_is_named(self):
        text = self.write_file("range.ll", format_function("void @f()", "ret void, !range !{}"))
        (kind,) = self.compare_readers(text)
        self.assertRegex(kind, "^harmless: metadata")

    def test_location_of_another_kind_is_dropped(self):
        text = self.write_file("location.ll", format_function("void @f()", "ret void, !dbg !{}"))
        self.assert_equal_dumps([text])

    def test_redefined_attribute_group_is_replaced(self):
        text = "declare void @f() #0\nattributes #0 = { memory(none) }\nattributes #0 = { nounwind }"
        self.assert_equal_dumps([self.write_file("group.ll", text)])

    def test_exponential_constant_has_a_small_dump(self):
        # LLVM's text has no sharing, but its folding creates some: each splat uses the inner constant twice.
        constant = "ptrtoint (ptr @g to i64)"
        for _ in range(40):
            constant = f"extractelement (<2 x i64> splat (i64 {constant}), i64 ptrtoint (ptr @g to i64))"
        text = self.write_file("shared.ll", f"@g = global i64 {constant}")
        self.assertLess(len(self.run_checked(CHECK_READER, "--print", "llvm", text)), 20000)

    def test_benchmark_measures_both_formats(self):
        table = self.run_checked(CHECK_READER, "--benchmark", self.assemble_bitcode(CONSTRUCTS)).decode()
        self.assertEqual([row.split()[:2] for row in table.splitlines()[1:]], [["bitcode", "1"], ["text", "1"]])
