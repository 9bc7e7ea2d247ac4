"""Dynamic allocas, and the scratch size that a kernel requests for itself and its callees."""

import re

from harness.ir import format_module_flag, make_ir_loader
from harness.kernels import CALLEE_FIXTURE, KernelTest, format_kernel

load_ir = make_ir_loader(__file__)

PROCESSORS = ("gfx803", "gfx942", "gfx1030", "gfx1201")
CODE_OBJECT_V4_FLAG = format_module_flag("amdhsa_code_object_version", 400)


class StackFrameTest(KernelTest):
    def get_fixed_size(self, source, cpu="gfx900"):
        assembly = self.compile_to_assembly(source, f"-mcpu={cpu}")
        return int(re.search(r"amdhsa_private_segment_fixed_size (\d+)", assembly)[1])

    def test_stackrestore_in_divergent_loop_frees_only_active_lanes(self):
        body = load_ir("divergent_stackrestore_body.ll")
        definitions = load_ir("stack_clobber.ll")
        self.assert_kernel_output(body, lambda lane, x: 50 * x, definitions, processors=PROCESSORS)

    def test_code_object_v4_reserves_stack_for_unbounded_frames(self):
        recursive_function = load_ir("recursive_sum.ll")
        alloca_body = """
            %array = alloca i32, i32 %n, addrspace(5)
            store volatile i32 %x, ptr addrspace(5) %array
            %r = load volatile i32, ptr addrspace(5) %array"""
        self.assert_kernel_output(
            "%r = call i32 @sum(i32 %id)",
            lambda lane, x: lane * (lane + 1) // 2,
            definitions=recursive_function + CODE_OBJECT_V4_FLAG,
            processors=PROCESSORS,
        )
        self.assert_kernel_output(
            alloca_body, lambda lane, x: x, definitions=CODE_OBJECT_V4_FLAG, processors=PROCESSORS
        )
        external_call_source = format_kernel("%r = call i32 @f()", "declare i32 @f()\n" + CODE_OBJECT_V4_FLAG)
        self.assertGreaterEqual(self.get_fixed_size(external_call_source), 16384)

    def test_fixed_size_includes_frames_on_both_sides_of_indirect_call(self):
        def format_frame_function(name, call):
            return load_ir("frame_with_call.ll", name=name, call=call)

        functions = (
            format_frame_function("outer", "call void @inner(ptr %callback)")
            + format_frame_function("inner", "call void %callback(ptr null)")
            + format_frame_function("leaf", "")
        )
        self.assert_kernel_output(
            "call void @outer(ptr @leaf)\n  %r = add i32 %x, 0",
            lambda lane, x: x,
            definitions=functions,
            processors=PROCESSORS,
        )

    def test_kernel_with_stackless_callees_requests_no_scratch(self):
        source = format_kernel(
            "%r = call i32 @identity(i32 %x)", "define internal i32 @identity(i32 %x) {\n  ret i32 %x\n}"
        )
        self.assertEqual(self.get_fixed_size(source), 0)
        self.assertIn("private_segment_wavefront_offset 0", self.compile_to_assembly(source, "-mcpu=gfx900"))


class CalleeAllocaTest(KernelTest):
    fixture = CALLEE_FIXTURE

    def test_dynamic_allocas_are_preserved_across_calls(self):
        body = load_ir("dynamic_allocas_body.ll")
        definitions = load_ir("stack_clobbering_callee.ll")
        self.assert_kernel_output(body, lambda lane, x: 108 + lane, definitions)

    def test_alloca_in_flat_address_space(self):
        body = """
            %slot = alloca i32
            call void @llvm.lifetime.start.p0(ptr %slot)
            store volatile i32 %id, ptr %slot
            %r = load volatile i32, ptr %slot
            ret i32 %r"""
        self.assert_kernel_output(body, lambda lane, x: lane)


class AllocaPromotionTest(KernelTest):
    def test_allocas_are_promoted_across_branches_and_loops(self):
        def generate_branches(prefix):
            """Returns 9 divergent branches that access none of the allocas."""
            return "".join(load_ir("branch_body.ll", name=f"{prefix}{index}", lane=index) for index in range(9))

        body = load_ir(
            "promotion_body.ll",
            before_loop=generate_branches("a"),
            in_header=generate_branches("b"),
            in_latch=generate_branches("c"),
            after_loop=generate_branches("d"),
        )
        self.assert_kernel_output(body, lambda lane, x: 1 + min(lane, 5) * x)
        self.assertEqual(self.count_matches("scratch_", body), 0)
