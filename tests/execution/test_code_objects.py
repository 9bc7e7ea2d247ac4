"""Compares relocatable objects with llvm-mc's output for our assembly, and with llc's output for the same IR."""

import re

from harness.elf import STT_OBJECT, ElfFile
from harness.ir import make_ir_loader
from harness.toolchain import HSA_OPTION, HSA_TRIPLE, LLC, RIPTIDE, ToolchainTest

load_ir = make_ir_loader(__file__)

MESA, PAL, NO_OS = "amdgcn-mesa-mesa3d", "amdgcn-amd-amdpal", "amdgcn"

GLOBAL_VARIABLES = load_ir("global_variables.ll")

KERNELS = load_ir("kernel_metadata.ll")

CALLS = load_ir("calls_and_globals.ll")


class CodeObjectTest(ToolchainTest):
    def read_notes(self, name):
        return self.run_checked("llvm-readelf-22", "--notes", name).decode().split("Description", 1)[1]

    def assert_object_matches_assembly(self, source, triple, cpu, *flags):
        options = (f"-mtriple={triple}", f"-mcpu={cpu}", *flags)
        self.compile_to_object(source, *options, output="riptide.o")
        assembly = self.compile_to_assembly(source, *options, verify=False)
        self.assemble_object(assembly, f"-mcpu={cpu}", *flags, output="mc.o", triple=triple)
        actual, assembled = ElfFile(self.read_file("riptide.o")), ElfFile(self.read_file("mc.o"))
        self.assertEqual(actual.identity, assembled.identity)
        self.assertEqual(actual.get_symbols(), assembled.get_symbols())
        self.assertEqual(actual.get_relocations(), assembled.get_relocations())
        self.assertEqual(self.read_notes("riptide.o"), self.read_notes("mc.o"))
        return actual


class AssemblerRoundTripTest(CodeObjectTest):
    def test_object_matches_assembly_on_every_processor(self):
        for cpu in self.list_amdgcn_processors():
            with self.subTest(cpu):
                self.assert_object_matches_assembly(KERNELS, HSA_TRIPLE, cpu)

    def test_object_matches_assembly_for_every_triple(self):
        for triple in (HSA_TRIPLE, MESA, PAL, NO_OS):
            for cpu in ("tahiti", "tonga", "gfx942", "gfx1100", "gfx1201"):
                with self.subTest(triple=triple, cpu=cpu):
                    self.assert_object_matches_assembly(KERNELS + GLOBAL_VARIABLES, triple, cpu)

    def test_object_matches_assembly_with_target_features(self):
        self.assert_object_matches_assembly(KERNELS, HSA_TRIPLE, "gfx942", "-mattr=-xnack,+sramecc,+tgsplit")
        self.assert_object_matches_assembly(KERNELS, HSA_TRIPLE, "gfx1100", "-mattr=+wavefrontsize64,+cumode")

    def test_object_matches_assembly_with_calls_and_globals(self):
        for cpu in ("gfx942", "gfx1100"):
            with self.subTest(cpu):
                self.assert_object_matches_assembly(CALLS, HSA_TRIPLE, cpu)


class LlcComparisonTest(CodeObjectTest):
    def test_global_variables_match_llc(self):
        self.compile_to_object(GLOBAL_VARIABLES, HSA_OPTION, "-mcpu=gfx942", output="riptide.o")
        self.compile_to_object(GLOBAL_VARIABLES, HSA_OPTION, "-mcpu=gfx942", output="llc.o", compiler=LLC)
        actual, reference = ElfFile(self.read_file("riptide.o")), ElfFile(self.read_file("llc.o"))
        variables = {
            name: symbol for name, symbol in reference.get_symbols().items() if symbol.info & 15 == STT_OBJECT
        }
        self.assertGreater(len(variables), 10)
        self.assertEqual({name: actual.get_symbols().get(name) for name in variables}, variables)
        # A relocation against a local symbol uses a section and an offset, which depend on the layout.
        self.assertEqual(
            *(
                [row[:3] if row[3].startswith(".") else row for row in elf.get_relocations()]
                for elf in (actual, reference)
            )
        )

    def test_kernel_metadata_matches_llc(self):
        def get_kernel_interface(compiler, cpu, version):
            self.compile_to_object(
                KERNELS, HSA_OPTION, f"-mcpu={cpu}", f"-amdhsa-code-object-version={version}", compiler=compiler
            )
            text = self.read_notes("k.o").split("---", 1)[1]
            return ElfFile(self.read_file("k.o")).identity, re.sub(r"(gpr_count:) *\d+", r"\1", text)

        for cpu, version in (("gfx942", 6), ("gfx1100", 5), ("gfx803", 5), ("gfx900", 4), ("gfx12-generic", 6)):
            with self.subTest(cpu):
                self.assertEqual(
                    get_kernel_interface(RIPTIDE, cpu, version), get_kernel_interface(LLC, cpu, version)
                )

    def test_fat_pointer_argument_has_by_value_kind(self):
        source = "define amdgpu_kernel void @k(ptr addrspace(7) %p) { store i32 1, ptr addrspace(7) %p\n ret void }"
        for compiler in (RIPTIDE, LLC):
            self.compile_to_object(source, HSA_OPTION, "-mcpu=gfx942", compiler=compiler)
            self.assertRegex(self.read_notes("k.o"), r"size: +32\s+\.value_kind: +by_value")


class LinkingTest(CodeObjectTest):
    def test_lld_links_object(self):
        self.compile_to_object(KERNELS + GLOBAL_VARIABLES + CALLS, HSA_OPTION, "-mcpu=gfx942")
        self.run_checked("ld.lld-22", "-shared", "k.o", "-o", "k.so")
        self.assertIn("caller.kd", self.run_checked("llvm-nm-22", "--dynamic", "k.so").decode())

    def test_kernel_descriptors_precede_other_read_only_data(self):
        elf = self.assert_object_matches_assembly(
            "@table = addrspace(4) constant i32 1" + KERNELS, HSA_TRIPLE, "gfx1100"
        )
        self.assertEqual(
            elf.get_relocations(),
            [
                (".rela.rodata", 64 * index + 16, 5, name, [16])
                for index, name in enumerate(("all", "opencl", "no"))
            ],
        )
