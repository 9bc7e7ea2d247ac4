"""Interprocedural register allocation (IPRA) for internal functions with only direct calls."""

from harness.ir import format_function, make_ir_loader
from harness.kernels import KernelTest, format_kernel

load_ir = make_ir_loader(__file__)


class InterproceduralAllocationTest(KernelTest):
    def generate_clobbering_callee(self, linkage):
        """Returns @clobber, which returns %x + 1 and overwrites v4 to v119."""
        registers = [f"v{number}" for number in range(4, 120)]
        clobbers = ",".join("~{" + register + "}" for register in registers)
        writes = "\\0a".join(f"v_mov_b32 {register}, -1" for register in registers)
        return load_ir("clobbering_callee.ll", linkage=linkage, writes=writes, clobbers=clobbers)

    def test_only_exported_callee_saves_vgprs(self):
        body = "%y = call i32 @clobber(i32 %id)\n%r = mul i32 %x, %y"
        for linkage, expects_saves in (("internal", False), ("hidden", True)):
            self.assert_kernel_output(
                body, lambda lane, x: x * (lane + 1), definitions=self.generate_clobbering_callee(linkage)
            )
            source = format_kernel(body, self.generate_clobbering_callee(linkage))
            self.assertEqual("scratch_store" in self.compile_to_assembly(source, "-mcpu=gfx1100"), expects_saves)

    def test_callee_saves_no_vgprs_in_module_with_many_functions(self):
        other_functions = [format_function(f"void @other{index}()", "ret void") for index in range(300)]
        definitions = self.generate_clobbering_callee("internal") + "".join(other_functions)
        source = format_kernel("%y = call i32 @clobber(i32 %id)\n%r = mul i32 %x, %y", definitions)
        self.assertNotIn("scratch_store", self.compile_to_assembly(source, "-mcpu=gfx1100"))

    def test_internal_function_preserves_values_across_call_of_recursive_function(self):
        definitions = load_ir("caller_of_recursive_function.ll")
        self.assert_kernel_output(
            "%y = call i32 @outer(i32 %id)\n%r = add i32 %x, %y",
            lambda lane, x: x + lane * sum(range(lane % 4 + 1)),
            definitions=definitions,
        )

    def test_intermediate_caller_preserves_return_address_and_callee_saved_vgprs(self):
        for linkage in ("internal", "hidden"):
            intermediate_function = load_ir("intermediate_caller.ll", linkage=linkage)
            self.assert_kernel_output(
                "%y = call i32 @middle(i32 %id)\n%r = add i32 %x, %y",
                lambda lane, x: x + lane * (lane + 2),
                definitions=self.generate_clobbering_callee("internal") + intermediate_function,
            )

    def test_address_taken_function_uses_standard_convention(self):
        body = load_ir("indirect_call_body.ll")
        self.assert_kernel_output(
            body, lambda lane, x: x * (lane + 1), definitions=self.generate_clobbering_callee("internal")
        )
