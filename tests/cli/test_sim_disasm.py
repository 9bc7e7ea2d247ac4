"""`riptide-sim disasm` and `check` on llc's object for one kernel, on each generation."""

from harness.ir import make_ir_loader
from harness.toolchain import LLC, SIMULATOR, ToolchainTest

load_ir = make_ir_loader(__file__)

KERNEL = load_ir("sum_of_roots.ll")

TARGETS = [("amdgcn-mesa-mesa3d", "tahiti", "")] + [
    ("amdgcn-amd-amdhsa", processor, attributes)
    for processor, attributes in [
        ("gfx700", ""),
        ("gfx803", ""),
        ("gfx900", ""),
        ("gfx90a", ""),
        ("gfx942", ""),
        ("gfx1010", ""),
        ("gfx1030", ""),
        ("gfx1100", ""),
        ("gfx1100", "+wavefrontsize64"),
        ("gfx1201", ""),
    ]
]


class DisasmTest(ToolchainTest):
    def read_text_section(self, name):
        self.run_checked("llvm-objcopy-22", "--dump-section", ".text=text.bin", name, "unused.o")
        return self.read_file("text.bin")

    def test_disassembly_round_trips_and_passes_checker(self):
        for triple, processor, attributes in TARGETS:
            with self.subTest(processor=processor, attributes=attributes):
                options = [f"-mcpu={processor}", f"-mattr={attributes}"]
                self.compile_to_object(KERNEL, f"-mtriple={triple}", *options, output="a.o", compiler=LLC)
                assembly = self.run_checked(SIMULATOR, "disasm", "a.o")
                self.assertIn(b'"sum of roots":', assembly)
                self.assertRegex(assembly.decode(), r"s_cbranch_execnz \.L")
                self.assertRegex(assembly.decode(), r"\tv_div_fmas_f32 v")
                self.assemble_object(assembly, *options, output="b.o", triple=triple)
                self.assertEqual(self.read_text_section("b.o"), self.read_text_section("a.o"))
                self.assertRegex(self.run_checked(SIMULATOR, "check", "a.o"), rb"^0 findings in \d\d+ instructions")
