"""Module-level lowering: global constructors, and functions that require another processor."""

from harness.ir import make_ir_loader
from harness.kernels import CALLEE_FIXTURE, KernelTest, format_kernel
from harness.toolchain import HSA_OPTION, RIPTIDE

load_ir = make_ir_loader(__file__)


class ModuleLoweringTest(KernelTest):
    fixture = CALLEE_FIXTURE

    def test_constructors_are_ordered_by_priority(self):
        def format_constructor(name, digit):
            return load_ir("constructor.ll", name=name, digit=digit)

        definitions = format_constructor("one", 1) + format_constructor("two", 2) + load_ir("constructor_table.ll")
        source = format_kernel(
            "%r = load i32, ptr addrspace(1) @digits\nret i32 %r", definitions, fixture=self.fixture
        )
        self.compile_to_object(source, HSA_OPTION, "-mcpu=gfx1030")
        self.run_checked("ld.lld-22", "-shared", "k.o", "-o", "k.so")
        symbols = {
            line.split()[-1]: int(line.split()[0], 16)
            for line in self.run_checked("llvm-nm-22", "--defined-only", "k.so").decode().splitlines()
        }
        relocations = map(str.split, self.run_checked("llvm-readelf-22", "-r", "k.so").decode().splitlines())
        pointers = {int(row[0], 16): int(row[-1], 16) for row in relocations if "R_AMDGPU_RELATIVE64" in row}
        entries = range(symbols["__init_array_start"], symbols["__init_array_end"], 8)
        self.assertEqual([pointers[entry] for entry in entries], [symbols["two"], symbols["one"]])
        self.assertIn("amdgcn.device.init.kd", symbols)

    def test_function_for_other_processor_becomes_trap(self):
        variant_function = """
            define i32 @variant(i32 %x) "target-features"="+dpp,+dot1-insts" {
              %r = call i32 @llvm.amdgcn.sdot4(i32 %x, i32 2, i32 0, i1 false)
              ret i32 %r
            }"""
        body = """
              %is_unreachable = icmp eq i32 %id, 99
              br i1 %is_unreachable, label %other, label %exit
            other:
              %r = call i32 @variant(i32 %id)
              ret i32 %r
            exit:
              ret i32 %id"""
        for cpu, is_exported in (("gfx900", False), ("gfx906", True)):
            self.assert_kernel_output(body, lambda lane, x: lane, definitions=variant_function, processors=[cpu])
            self.assertEqual(b"variant" in self.run_checked("llvm-nm-22", "--extern-only", "k.o"), is_exported)
        self.run_checked("llvm-as-22", "k.ll")
        self.assertIn(b"s_trap", self.run_checked(RIPTIDE, "-mcpu=gfx900", "k.bc", "-o", "-"))
        options = (HSA_OPTION, "-mcpu=gfx900")
        self.assert_compile_error(variant_function.replace(" {", ' "target-cpu"="gfx906" {'), "sdot4", *options)
        kernel_source = 'define amdgpu_kernel void @k() "target-features"="+dot1-insts" { ret void }'
        self.assert_compile_error(variant_function + kernel_source, "sdot4", *options)
