"""Special registers, immediates and register limits in inline assembly."""

from harness.ir import make_ir_loader
from harness.kernels import CALLEE_FIXTURE, KernelTest
from harness.toolchain import HSA_OPTION

load_ir = make_ir_loader(__file__)


class InlineAssemblyTest(KernelTest):
    fixture = CALLEE_FIXTURE

    def test_special_registers_immediates_and_data_directives(self):
        body = """
            %x = call i32 asm "s_cselect_b32 $0, $1, $2", "=s,{m0},i,{scc}"(i32 40, i64 5, i32 1)
            %y = call i32 asm "s_add_i32 $0, $1, ${2:n}", "={m0},s,i"(i32 %x, i32 3)
            %z = call i32 asm ".long 0x7e000283", "={v0}"()
            %r = add i32 %y, %z
            ret i32 %r"""
        self.assert_kernel_output(body, lambda lane, x: 40)

    def test_vgpr_limit_is_raised_to_fit_operands(self):
        self.compile_to_object(load_ir("wide_agpr_operand.ll"), HSA_OPTION, "-mcpu=gfx908")
        self.assert_launch_passes("k.o", self.write_launch_file(lambda lane, x: lane + 7, self.fixture))
