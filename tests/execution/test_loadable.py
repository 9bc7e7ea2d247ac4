"""Compares `-filetype=hsaco` with the result of linking our object with ld.lld, and runs it on the simulator."""

from execution.test_code_objects import CALLS, GLOBAL_VARIABLES, KERNELS
from harness.elf import SHF_ALLOC, LinkedElfFile
from harness.ir import make_ir_loader
from harness.launch import format_launch, make_buffer_argument, make_case, pack_dwords
from harness.toolchain import RIPTIDE, ROOT, SIMULATOR, ToolchainTest

load_ir = make_ir_loader(__file__)


def generate_constructors(*names):
    """Returns constructors that append the decimal digits 1, 2, ... to @digits."""
    return "".join(load_ir("constructor.ll", name=name, digit=digit) for digit, name in enumerate(names, 1))


CONSTRUCTORS = load_ir("constructor_table.ll") + generate_constructors("one", "two", "three")
# Calls the constructors as the runtime's init kernel does, then accesses globals through each kind of relocation.
ADDRESSING_MODULE = CONSTRUCTORS + load_ir("addressing.ll")


class LoadableObjectTest(ToolchainTest):
    def test_exports_relocations_and_notes_match_lld(self):
        for source in (
            KERNELS,
            KERNELS + GLOBAL_VARIABLES + CALLS + CONSTRUCTORS,
            "@only = addrspace(1) global i32 0",
        ):
            self.compile_to_object(source, "-mcpu=gfx1100")
            self.run_checked("ld.lld-22", "-shared", "k.o", "-o", "lld.hsaco")
            actual, reference = (
                LinkedElfFile(self.compile_ir(source, "-filetype=hsaco", "-mcpu=gfx1100")),
                LinkedElfFile(self.read_file("lld.hsaco")),
            )
            self.assertEqual(actual.identity, reference.identity)
            self.assertEqual(actual.get_exports(), reference.get_exports())
            self.assertEqual(actual.get_dynamic_relocations(), reference.get_dynamic_relocations())
            self.assertEqual(
                *({segment.flags for segment in elf.load_segments if segment.size} for elf in (actual, reference))
            )
            self.assertEqual(actual.get_notes(), reference.get_notes())

    def test_load_segments_contain_allocated_sections(self):
        """ROCm copies the segments, and finds symbols, relocations and notes through the sections."""
        elf = LinkedElfFile(self.compile_ir(KERNELS + ADDRESSING_MODULE, "-filetype=hsaco", "-mcpu=gfx942"))
        self.assertEqual([segment.flags for segment in elf.load_segments], [4, 5, 6])
        image = bytearray(elf.load_segments[-1].address + elf.load_segments[-1].size)
        for segment, next_segment in zip(elf.load_segments, elf.load_segments[1:]):
            self.assertLess((segment.address + segment.size - 1) // 4096, next_segment.address // 4096)
        for segment in elf.load_segments:
            self.assertEqual((segment.address - segment.offset) % segment.alignment, 0)
            image[segment.address:segment.address + segment.file_size] = elf.data[segment.offset:][
                : segment.file_size
            ]
        for section in (section for section in elf.sections if section.flags & SHF_ALLOC):
            self.assertEqual(section.address % section.alignment, 0)
            self.assertEqual(
                image[section.address:][: section.size], elf.get_contents(section).ljust(section.size, b"\0")
            )

    def test_hash_table_resolves_every_exported_symbol(self):
        elf = LinkedElfFile(self.compile_ir(KERNELS + GLOBAL_VARIABLES, "-filetype=hsaco", "-mcpu=gfx942"))
        report = self.run_checked(
            "llvm-readelf-22", "--hash-symbols", self.write_file("k.hsaco", elf.data)
        ).decode()
        rows = (line.split(None, 8) for line in report.splitlines()[3:])
        buckets = {columns[8]: int(columns[1][:-1]) for columns in rows}
        self.assertEqual(set(buckets), set(elf.get_exports()) - {""})
        self.assertEqual(buckets["shapes"], 0x79E86C3 % len(elf.get_exports()))  # the System V ELF hash of "shapes"

    def test_relocated_addresses_are_correct_at_run_time(self):
        output = make_buffer_argument(size=24, expected=pack_dwords([123, 20, 300, 0, 0, 0]))
        self.write_file("k.json", format_launch(make_case([output], kernel="gather")))
        for cpu in ("gfx803", "gfx942", "gfx1201"):
            self.write_file("k.hsaco", self.compile_ir(ADDRESSING_MODULE, "-filetype=hsaco", f"-mcpu={cpu}"))
            self.assertIn(b"as expected", self.run_checked(SIMULATOR, "run", "k.hsaco", "k.json"), cpu)

    def test_line_tables_use_load_addresses(self):
        self.run_checked(
            "clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-O2", "-g", "-c", "-emit-llvm",
            ROOT / "examples/saxpy.cl", "-o", "k.bc",
        )
        self.run_checked(RIPTIDE, "-filetype=hsaco", "k.bc")
        self.assertIn(b"No errors", self.run_checked("llvm-dwarfdump-22", "--verify", "k.hsaco"))
        self.assertRegex(
            self.run_checked("llvm-objdump-22", "-S", "k.hsaco").decode(),
            r"y\[i\] = a \* x\[i\] \+ y\[i\];\n[^;]*global_store_dword",
        )

    def test_unloadable_modules_are_rejected(self):
        accessing_kernel = "define amdgpu_kernel void @k() { store i32 1, ptr addrspace(1) @v\n ret void }"
        truncated_pointer = "@p = addrspace(1) global i32 ptrtoint (ptr addrspace(1) @p to i32)"
        for flags, source, message in (
            ([], "@v = external hidden addrspace(1) global i32\n" + accessing_kernel, b"not defined"),
            ([], truncated_pointer, b"32 bits"),
            (["-mtriple=amdgcn-mesa-mesa3d"], "", b"needs the triple"),
        ):
            result = self.run_command(RIPTIDE, "-mcpu=gfx942", "-filetype=hsaco", *flags, stdin=source)
            self.assertEqual((result.returncode, result.stdout), (1, b""))
            self.assertIn(message, result.stderr)
