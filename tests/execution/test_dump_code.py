"""The .AMDGPU.disasm section, which the DumpCode feature enables."""

from harness.ir import make_ir_loader
from harness.toolchain import ToolchainTest

load_ir = make_ir_loader(__file__)

SHADER = load_ir("loop_shader.ll")
MESA_OPTION = "-mtriple=amdgcn-mesa-mesa3d"


class DumpCodeTest(ToolchainTest):
    def test_disasm_section_lists_every_code_dword(self):
        for cpu in ("gfx600", "gfx1030", "gfx1100"):
            self.compile_to_object(SHADER, MESA_OPTION, f"-mcpu={cpu}", "-mattr=+DumpCode")
            self.run_checked(
                "llvm-objcopy-22", "--dump-section=.AMDGPU.disasm=text", "--dump-section=.text=code", "k.o"
            )
            first_line, *lines = self.read_file("text").decode().splitlines()
            self.assertEqual(first_line, "main:")
            dwords = []
            for line in lines:
                self.assertRegex(line, r"^(BB\w+:|\t[sv]_[^;]* ;( [0-9A-F]{8})+)$")
                dwords += [int(dword, 16) for dword in line.partition(";")[2].split()]
            self.assertEqual(dwords, list(memoryview(self.read_file("code")).cast("I")))

    def test_disasm_section_is_absent_without_feature(self):
        self.compile_to_object(SHADER, MESA_OPTION, "-mcpu=gfx1030")
        self.assertNotIn(b".AMDGPU.disasm", self.read_file("k.o"))
