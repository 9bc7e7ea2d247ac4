"""Symbol names in the input that collide with names that the compiler generates."""

import re

from harness.ir import make_ir_loader
from harness.toolchain import RIPTIDE, ToolchainTest

load_ir = make_ir_loader(__file__)

KERNEL = load_ir("conditional_store.ll")


class SymbolNameTest(ToolchainTest):
    def assert_collision(self, source, name, *flags):
        result = self.run_command(RIPTIDE, "-mcpu=gfx900", *flags, stdin=source)
        self.assertEqual((result.returncode, result.stdout), (1, b""))
        self.assertIn(f"the symbol '{name}' for gfx900 has the same name as", result.stderr.decode())

    def test_symbol_collisions_are_rejected(self):
        variable = "addrspace(1) global i32 1\n"
        for file_type in ("-filetype=asm", "-filetype=obj", "-filetype=hsaco"):
            self.assert_collision(KERNEL + "define void @k.kd() {\n ret void\n}", "k.kd", file_type)
            self.assert_collision(KERNEL + f"@k.kd = internal {variable}", "k.kd", file_type)
            self.assert_collision(KERNEL + f'@"\\01k" = {variable}', "k", file_type)
            self.assert_collision(f"@0 = {variable} @__unnamed_1 = {variable}", "__unnamed_1", file_type)
            self.assert_collision(f"@x = private {variable} @.Lx = internal {variable}", ".Lx", file_type)
        self.assert_collision(f"@SCRATCH_RSRC_DWORD0 = {variable}", "SCRATCH_RSRC_DWORD0", "-mtriple=amdgcn")
        assembly = self.compile_to_assembly(KERNEL, "-mcpu=gfx900")
        label = re.search(r"^\.L(BB\w+):", assembly, re.MULTILINE)[1]
        self.assert_collision(KERNEL + f"@{label} = private {variable}", ".L" + label)

    def test_only_hsa_kernels_have_descriptor_symbols(self):
        function = "define void @k.kd() {\n ret void\n}\n"
        for source, triple in (
            (KERNEL + function, "amdgcn--mesa3d"),
            (function + function.replace(".kd", ""), "amdgcn-amd-amdhsa"),
        ):
            self.assertIn("k.kd:", self.compile_to_assembly(source, "-mcpu=gfx900", f"-mtriple={triple}"))

    def test_external_declaration_resolves_to_descriptor(self):
        source = KERNEL + """
            @k.kd = external addrspace(1) constant [64 x i8]
            @pointer = addrspace(1) global ptr addrspace(1) @k.kd"""
        for file_type in ("-filetype=obj", "-filetype=hsaco"):
            self.compile_ir(source, "-mcpu=gfx900", file_type, output="k.o")
            self.assertEqual(re.findall(rb"(\w) k\.kd", self.run_checked("llvm-nm-22", "k.o")), [b"R"])
