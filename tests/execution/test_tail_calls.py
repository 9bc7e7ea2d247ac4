"""Tail calls and `musttail`: stack usage, argument passing and callee-saved registers."""

from harness.ir import make_ir_loader
from harness.kernels import KernelTest
from harness.toolchain import HSA_OPTION

load_ir = make_ir_loader(__file__)

PROCESSORS = ("gfx803", "gfx942", "gfx1030", "gfx1201")


def format_countdown_function(name, callee, extra_type="i32"):
    """Returns a function that adds 3 to %total %count times by tail calls, then adds the last element of %extra."""
    last_element = "add i32 %extra, 0" if extra_type == "i32" else f"extractelement {extra_type} %extra, i32 39"
    return load_ir("countdown.ll", last_element=last_element, name=name, extra_type=extra_type, callee=callee)


class TailCallTest(KernelTest):
    def test_musttail_uses_bounded_stack_with_divergent_recursion_depth(self):
        for ping, pong in (("@ping", "@ping"), ("@pong", "@ping"), ("%pointer", "%pointer")):
            body = """
                %scaled = mul i32 %id, 2
                %count = add i32 %scaled, 3000
                %r = call i32 @ping(i32 %count, i32 0, i32 %x)"""
            self.assert_kernel_output(
                body,
                lambda lane, x: 3 * (2 * lane + 3000) + x,
                definitions=format_countdown_function("ping", ping) + format_countdown_function("pong", pong),
                processors=PROCESSORS,
            )

    def test_musttail_with_divergent_callee(self):
        body = """
            %count = add i32 %id, 500
            %r = call i32 @ping(i32 %count, i32 0, i32 %x)"""
        self.assert_kernel_output(
            body,
            lambda lane, x: 3 * (lane + 500) + x,
            definitions=format_countdown_function("ping", "%pointer")
            + format_countdown_function("pong", "%pointer"),
            processors=PROCESSORS,
        )

    def test_musttail_with_stack_arguments(self):
        body = """
            %vector = insertelement <40 x i32> zeroinitializer, i32 %x, i32 39
            %low = and i32 %id, 3
            %count = add i32 %low, 300
            %r = call i32 @ping(i32 %count, i32 0, <40 x i32> %vector)"""
        definitions = format_countdown_function("ping", "@pong", "<40 x i32>") + format_countdown_function(
            "pong", "@ping", "<40 x i32>"
        )
        self.assert_kernel_output(
            body, lambda lane, x: 3 * (lane % 4 + 300) + x, definitions, processors=PROCESSORS
        )

    def test_musttail_with_inreg_arguments_at_sgpr_limit(self):
        body = """
            %vector = insertelement <14 x i32> zeroinitializer, i32 %n, i32 13
            %r = call i32 @repeat(i32 %id, <14 x i32> inreg %vector)"""
        definitions = load_ir("inreg_vector_recursion.ll")
        self.assert_kernel_output(body, lambda lane, x: 5, definitions, processors=("gfx700", "gfx942"))

    def test_musttail_with_result_returned_in_memory(self):
        body = """
            %vector = call <40 x i32> @forward(i32 %x)
            %r = extractelement <40 x i32> %vector, i32 38"""
        definitions = load_ir("large_result.ll")
        self.assert_kernel_output(body, lambda lane, x: x, definitions, processors=PROCESSORS)

    def test_musttail_forwards_variadic_arguments(self):
        definitions = load_ir("variadic_forwarding.ll")
        self.assert_kernel_output(
            "%r = call i32 (i32, ...) @forward(i32 7, i32 %x)",
            lambda lane, x: x + 7,
            definitions,
            processors=PROCESSORS,
        )

    def test_uniform_tail_call_is_lowered_to_jump(self):
        for linkage in ("internal", "hidden"):
            functions = load_ir("conditional_tail_call.ll", linkage=linkage)
            self.assertNotRegex(
                self.compile_to_assembly(functions, HSA_OPTION, "-mcpu=gfx942"), "s_swappc|scratch_"
            )
            body = """
                %a = call i32 @choose(i32 %x, i32 inreg %n)
                %b = call i32 @choose(i32 %x, i32 inreg 0)
                %r = add i32 %a, %b"""
            self.assert_kernel_output(body, lambda lane, x: x + 10, definitions=functions, processors=PROCESSORS)

    def test_tail_call_preserves_callee_saved_registers(self):
        body = """
            %a = call i32 asm "v_mov_b32 $0, $1", "={v40},v"(i32 %x)
            %b = call i32 @forward(i32 %id)
            %c = call i32 asm "v_mov_b32 $0, $1", "=v,{v40}"(i32 %a)
            %r = add i32 %b, %c"""
        definitions = load_ir("clobbering_tail_callee.ll")
        self.assert_kernel_output(body, lambda lane, x: x + lane, definitions, processors=PROCESSORS)
