"""Inlining of `alwaysinline` functions and call sites. Each input defines `i32 @f(i32 %x)`."""

import re

from harness.ir import format_function, make_ir_loader
from harness.kernels import INPUT_DWORDS, LANE_COUNT, KernelTest, format_kernel, make_r600_fixture
from harness.toolchain import HSA_OPTION

load_ir = make_ir_loader(__file__)

PROCESSORS = ("gfx700", "gfx942", "gfx1201")
CALL_BODY = "%r = call i32 @f(i32 %x)"


class InliningTest(KernelTest):
    def list_functions(self, source):
        assembly = self.compile_to_assembly(source, HSA_OPTION, "-mcpu=gfx942", "-O0")
        return set(re.findall(r"\.type\s+(\w+),\s*@function", assembly))

    def assert_inlined_output(self, definitions, compute_expected, remaining_functions=()):
        self.assert_kernel_output(CALL_BODY, compute_expected, definitions, PROCESSORS)
        self.assertEqual(self.list_functions(format_kernel(CALL_BODY, definitions)), {"k", *remaining_functions})

    def test_callee_reads_kernel_inputs(self):
        self.assert_inlined_output(load_ir("kernel_inputs.ll"), lambda lane, x: lane + 100 * (LANE_COUNT + 1))

    def test_callee_uses_lds_and_barrier(self):
        self.assert_inlined_output(load_ir("lds.ll"), lambda lane, x: INPUT_DWORDS[LANE_COUNT - 1 - lane])

    def test_byval_argument_is_copied_in_each_iteration(self):
        for length in (4, 100):
            self.assert_inlined_output(load_ir("byval.ll", length=length), lambda lane, x: 3 * x)

    def test_aggregate_arguments_and_results(self):
        for length in (1, 40):
            self.assert_inlined_output(
                load_ir("aggregate.ll", length=length), lambda lane, x: (x >> 16) + (x & 255) + 5 if x & 1 else 0
            )

    def test_r600_passes_byval_and_aggregate_arguments(self):
        fixture = make_r600_fixture("i32", [(x, 0) for x in INPUT_DWORDS[:8]])
        self.assert_kernel_output(CALL_BODY, lambda x, y: 3 * x, load_ir("byval.ll", length=4), fixture=fixture)
        self.assert_kernel_output(
            CALL_BODY,
            lambda x, y: (x >> 16) + (x & 255) + 5 if x & 1 else 0,
            load_ir("aggregate.ll", length=40),
            fixture=fixture,
        )

    def test_marked_call_site_in_divergent_branch(self):
        expected_by_low_bits = {1: 1, 3: 2, 5: 1, 7: 50}
        self.assert_inlined_output(
            load_ir("divergent_call.ll"), lambda lane, x: expected_by_low_bits.get(x & 7, 100)
        )

    def test_dynamic_alloca_is_freed_after_each_call(self):
        self.assert_inlined_output(load_ir("dynamic_alloca.ll"), lambda lane, x: 100 * x)

    def test_variadic_callee(self):
        self.assert_inlined_output(load_ir("variadic.ll"), lambda lane, x: x + 7)

    def test_recursive_calls_remain(self):
        for attribute, remaining_functions in (("alwaysinline", ("f", "step")), ("noinline", ("step",))):
            self.assert_inlined_output(
                load_ir("recursion.ll", step_attribute=attribute),
                lambda lane, x: sum(range((x & 3) + 1)),
                remaining_functions,
            )

    def test_callee_with_remaining_use_is_emitted(self):
        for linkage, statement, body in (
            ("hidden", "", CALL_BODY),
            ("internal", "", "store ptr @f, ptr addrspace(1) %out\n" + CALL_BODY),
            ("internal", "", "call i32 @f(i32 0) noinline\n" + CALL_BODY),
            ("internal", "call ptr @llvm.returnaddress(i32 0)", CALL_BODY),
        ):
            callee = format_function(f"{linkage} i32 @f(i32 %x) alwaysinline", statement, "ret i32 %x")
            functions = self.list_functions(format_kernel(body, callee))
            self.assertEqual(functions, {"k", "f"}, (linkage, statement, body))

    def test_copies_share_stack_memory(self):
        callee = format_function(
            "internal i32 @f(i32 %x) alwaysinline",
            "%array = alloca [1000 x i32], addrspace(5)",
            "store volatile i32 %x, ptr addrspace(5) %array",
            "ret i32 %x",
        )
        source = format_kernel("call i32 @f(i32 0)\ncall i32 @f(i32 1)\n" + CALL_BODY, callee)
        assembly = self.compile_to_assembly(source, HSA_OPTION, "-mcpu=gfx942")
        self.assertRegex(assembly, r"amdhsa_private_segment_fixed_size 40\d\d\n")

    def test_freeze_of_undefined_argument_has_one_value(self):
        callee = format_function(
            "internal i32 @f(i32 %x) alwaysinline",
            "%frozen = freeze i32 %x",
            "%next = add i32 %frozen, 1",
            "%first = call i32 @identity(i32 %frozen)",
            "%second = call i32 @identity(i32 %next)",
            "%difference = sub i32 %second, %first",
            "ret i32 %difference",
        ) + format_function("i32 @identity(i32 %x) noinline", "ret i32 %x")
        self.assert_kernel_output("%r = call i32 @f(i32 undef)", lambda lane, x: 1, callee, PROCESSORS)

    def test_inlined_code_keeps_its_source_line(self):
        report_path = self.work_directory / "report.html"
        assembly = self.compile_to_assembly(load_ir("line_table.ll"), HSA_OPTION, "-mcpu=gfx942")
        self.assertRegex(assembly, r"\.loc\s+1 11 .*\s+s_sleep 1\s+\.loc\s+1 3 .*\s+s_sleep 2")
        self.compile_ir(load_ir("line_table.ll"), HSA_OPTION, "-mcpu=gfx942", f"--explain={report_path}")
        self.assertIn('"irLines":[0,1,2,3,1]', report_path.read_text())

    def test_inlined_sample_enables_whole_quad_mode(self):
        assembly = self.compile_to_assembly(load_ir("sample.ll"), "-mtriple=amdgcn-amd-amdpal", "-mcpu=gfx1100")
        self.assertRegex(assembly, r"(?s)s_wqm.*v_add_f32.*image_sample")

    def test_exponential_growth_is_rejected(self):
        assembly = f'call void asm sideeffect "; {"x" * 10_000}", ""()'
        source = format_function("internal void @f0() alwaysinline", assembly, "ret void")
        for depth in range(1, 40):
            call = f"call void @f{depth - 1}()"
            source += format_function(f"internal void @f{depth}() alwaysinline", call, call, "ret void")
        source += format_function("amdgpu_kernel void @k()", "call void @f39()", "ret void")
        self.assert_compile_error(source, "instructions and operands after inlining", HSA_OPTION, "-mcpu=gfx942")
