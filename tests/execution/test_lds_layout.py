"""Addresses and sizes of LDS variables in kernels, in their callees and in Mesa shaders."""

import re

from harness.ir import format_function, make_ir_loader
from harness.kernels import KernelTest, format_kernel
from harness.toolchain import HSA_OPTION

load_ir = make_ir_loader(__file__)

PROCESSORS = ("gfx803", "gfx942", "gfx1100")


def format_accessor(name, dword_count, linkage="internal"):
    """Returns the LDS array @NAME and @exchange.NAME, which stores an element and returns its previous value."""
    declaration = (
        "external addrspace(3) global [0 x i32]"
        if dword_count == 0
        else f"internal addrspace(3) global [{dword_count} x i32] poison"
    )
    return load_ir("accessor.ll", name=name, declaration=declaration, linkage=linkage)


def format_caller(name, *arrays):
    calls = [f"call i32 @exchange.{array}(i32 0, i32 0)" for array in arrays]
    return format_function(f"amdgpu_kernel void @{name}()", *calls, "ret void")


class LdsLayoutTest(KernelTest):
    def get_lds_sizes(self, source):
        assembly = self.compile_to_assembly(source, HSA_OPTION, "-mcpu=gfx942")
        return [int(size) for size in re.findall(r"amdhsa_group_segment_fixed_size (\d+)", assembly)]

    def test_kernel_allocates_only_reachable_variables(self):
        source = (
            format_accessor("a", 12000)
            + format_accessor("b", 12000)
            + format_accessor("common", 64)
            + format_caller("first", "a", "common")
            + format_caller("second", "b", "common")
            + format_caller("third", "common")
            + format_caller("fourth")
        )
        self.assertEqual(self.get_lds_sizes(source), [48256, 48256, 256, 0])

    def test_kernel_and_callee_variables_do_not_overlap(self):
        body = load_ir("disjoint_variables_body.ll")
        definitions = (
            "@local = internal addrspace(3) global [64 x i32] poison\n"
            "@table = internal addrspace(1) global ptr @exchange.b\n"
            + format_accessor("a", 64)
            + format_accessor("b", 64)
            + format_accessor("c", 64)
            + format_caller("other", "b", "c")
        )
        self.assert_kernel_output(body, lambda lane, x: 321, definitions, processors=PROCESSORS)

    def test_variables_follow_absolute_addresses_and_reserved_size(self):
        variables = """
            @fixed = internal addrspace(3) global i32 poison, !absolute_symbol !{i32 128, i32 129}
            @local = internal addrspace(3) global i32 poison"""
        for attribute, local_address in (("", 132), ('"amdgpu-lds-size"="512"', 512)):
            body = """
                %high = shl i32 ptrtoint (ptr addrspace(3) @fixed to i32), 16
                %r = or i32 %high, ptrtoint (ptr addrspace(3) @local to i32)"""
            self.assert_kernel_output(
                body,
                lambda lane, x: 128 << 16 | local_address,
                definitions=variables,
                processors=PROCESSORS,
                attributes=attribute,
            )
        without_variables = format_kernel("%r = add i32 %x, 0", attributes='"amdgpu-lds-size"="260,1024"')
        self.assertEqual(self.get_lds_sizes(without_variables), [260])

    def test_lds_in_exported_function_without_kernel_is_rejected(self):
        exported = format_accessor("a", 4, "hidden")
        self.assert_compile_error(exported, "@exchange.a for gfx942.*LDS variable @a", HSA_OPTION, "-mcpu=gfx942")
        for caller, expects_trap in ((format_caller("unrelated"), True), (format_caller("k", "a"), False)):
            assembly = self.compile_to_assembly(exported + caller, HSA_OPTION, "-mcpu=gfx942")
            self.assertEqual(bool(re.search("(?s)s_trap.*ds_read", assembly)), expects_trap)
        self.assertEqual(self.get_lds_sizes(exported + format_caller("k", "a")), [16])

    def test_exported_clone_of_opencl_kernel_is_accepted(self):
        self.write_file(
            "k.cl", "kernel void k(global int *p) { volatile local int a[8]; a[p[0]] = 1; p[1] = a[0]; }"
        )
        source = self.run_checked(
            "clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-O2", "-S", "-emit-llvm",
            "k.cl", "-o", "-",
        ).decode()
        self.assertEqual(self.get_lds_sizes(source), [32])

    def test_dynamic_lds_in_gfx_function_is_rejected(self):
        self.assert_compile_error(
            format_accessor("dynamic", 0, "amdgpu_gfx"), "dynamic LDS", "-mtriple=amdgcn--amdpal", "-mcpu=gfx1030"
        )

    def test_lds_with_address_sanitizer_is_rejected(self):
        source = format_kernel(
            "%r = call i32 @exchange.a(i32 0, i32 0)", format_accessor("a", 4), "sanitize_address"
        )
        self.assert_compile_error(source, "@k for gfx942.*sanitize_address", "-mcpu=gfx942")

    def test_mesa_shader_variables_get_lds_symbols_and_relocations(self):
        source = load_ir("mesa_shader.ll")
        for triple in ("amdgcn--", "amdgcn-mesa-mesa3d"):
            target = (f"-mtriple={triple}", "-mcpu=gfx1030")
            self.compile_to_object(source, *target, output="direct.o")
            assembly = self.compile_to_assembly(source, *target)
            self.assemble_object(assembly, "-mcpu=gfx1030", output="assembled.o", triple=triple)
            for name in ("direct.o", "assembled.o"):
                dump = self.run_checked("llvm-readelf-22", "-rs", name).decode()
                self.assertEqual(re.findall(r"R_AMDGPU_ABS32_LO +\w+ (\w+)", dump), ["tail", "array"])
                symbols = re.findall(r"0*(\w+) +(\d+) OBJECT +GLOBAL \w+ +PRC\[0xff00\] (\w+)", dump)
                self.assertCountEqual(symbols, [("10000", "0", "ring"), ("4", "0", "tail"), ("8", "24", "array")])
