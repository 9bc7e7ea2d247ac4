"""DWARF line tables, as LLVM's tools read them from relocatable objects, linked objects and assembled output."""

import re

from harness.ir import make_ir_loader
from harness.toolchain import RIPTIDE, ToolchainTest

load_ir = make_ir_loader(__file__)

SOURCE = load_ir("kernels.cl")
HEADER = "static float twice(float x) {\n  return __builtin_floorf(x) * 2;\n}\n"


class LineTableTest(ToolchainTest):
    def compile_opencl(self, cpu, triple="amdgcn-amd-amdhsa", name="a.cl", source=SOURCE, debug_option="-g"):
        """Compiles `source` with clang, and returns the path of the bitcode."""
        self.write_file(name, source)
        self.write_file("twice.h", HEADER)
        self.run_checked(
            "clang-22", f"--target={triple}", f"-mcpu={cpu}", "-nogpulib", "-O2", debug_option, "-c", "-emit-llvm",
            name, "-o", "a.bc",
        )
        return self.work_directory / "a.bc"

    def get_instruction_locations(self, path):
        """Returns (function, mnemonic, "file:line") for each instruction in llvm-objdump's output."""
        instructions, function, location = [], None, None
        for line in self.run_checked("llvm-objdump-22", "-dl", path).decode().splitlines():
            if match := re.fullmatch(r"[0-9a-f]+ <(\w+)>:", line):
                function, location = match[1], None
            elif match := re.fullmatch(r"; .*/(.*:\d+)", line):
                location = match[1]
            elif line.startswith("\t"):
                instructions.append((function, line.split()[0], location))
        return instructions

    def get_line_table_rows(self, path):
        """Returns the address, line, column, file index and end_sequence flag of each row."""
        dump = self.run_checked("llvm-dwarfdump-22", "--debug-line", path).decode()
        return re.findall(r"^(0x\w{16}) +(\d+) +(\d+) +(\d+) .*?(end_sequence)?$", dump, re.M)

    def assert_source_locations(self, path):
        self.assertIn(b"No errors", self.run_checked("llvm-dwarfdump-22", "--verify", path))
        instructions = self.get_instruction_locations(path)
        for function, pattern, location in [
            ("first", "v_sqrt", "a.cl:6"),
            ("first", "v_floor", "twice.h:2"),
            ("first", ".*_store", "a.cl:7"),
            ("hidden", ".*_store", None),
            ("second", ".*_store", "a.cl:70000"),
            ("third", "s_sleep", "a.cl:20"),
        ]:
            locations = {
                actual_location
                for name, mnemonic, actual_location in instructions
                if name == function and re.match(pattern, mnemonic)
            }
            self.assertEqual(locations, {location}, (path, function, pattern))

    def test_line_tables_match_in_direct_assembled_and_linked_objects(self):
        for cpu in ["gfx803", "gfx942", "gfx1100", "gfx1201"]:
            with self.subTest(cpu):
                bitcode_path = self.compile_opencl(cpu)
                self.compile_to_object(bitcode_path, output="a.o")
                assembly = self.compile_to_assembly(bitcode_path)
                self.assemble_object(assembly, f"-mcpu={cpu}", output="assembled.o")
                self.run_checked("ld.lld-22", "-shared", "a.o", "-o", "a.hsaco")
                for path in ["a.o", "assembled.o", "a.hsaco"]:
                    self.assert_source_locations(path)
                self.assertGreater(len(self.get_line_table_rows("a.o")), 10)
                # The assembler's end_sequence row includes the section's padding, so it is excluded.
                actual, reference = (
                    [row for row in self.get_line_table_rows(path) if not row[-1]]
                    for path in ["a.o", "assembled.o"]
                )
                self.assertEqual(actual, reference)

    def test_objdump_interleaves_source_lines(self):
        self.compile_to_object(
            self.compile_opencl("gfx942", name='naïve "name".cl', source=SOURCE.replace("#line", "// line")),
            output="a.o",
        )
        disassembly = self.run_checked("llvm-objdump-22", "-S", "a.o").decode()
        self.assertRegex(disassembly, r"; +out\[i\] = twice\(sum\);\n(\t.*\n)*?\tglobal_store")

    def test_line_tables_survive_linking_two_objects(self):
        self.compile_to_object(
            self.compile_opencl(
                "gfx942", name="b.cl", source="\n\nkernel void other(global int *out) { *out = 1; }\n"
            ),
            output="b.o",
        )
        self.compile_to_object(self.compile_opencl("gfx942"), output="a.o")
        self.run_checked("ld.lld-22", "-shared", "b.o", "a.o", "-o", "both.hsaco")
        self.assert_source_locations("both.hsaco")
        self.assertIn(("other", "global_store_dword", "b.cl:3"), self.get_instruction_locations("both.hsaco"))

    def test_line_addresses_account_for_mesa_kernel_header(self):
        self.compile_to_object(self.compile_opencl("gfx900", triple="amdgcn-mesa-mesa3d"), output="a.o")
        self.run_checked("ld.lld-22", "-shared", "a.o", "-o", "a.so")
        self.assert_source_locations("a.so")
        self.assertIn(("first", "v_floor_f32_e32", "twice.h:2"), self.get_instruction_locations("a.o"))

    def test_debug_information_does_not_change_code(self):
        assemblies = []
        for debug_option in ["-gline-tables-only", "-g0"]:
            self.compile_opencl("gfx1100", debug_option=debug_option)
            assemblies.append(self.run_checked(RIPTIDE, "a.bc", "-o", "-").decode())
        self.assertIn(".loc", assemblies[0])
        self.assertNotRegex(assemblies[1], r"\.loc|\.file|\.debug")
        self.assertEqual(*(re.findall(r"^\t[a-z].*", assembly, re.M) for assembly in assemblies))
