"""Insertion into and extraction from vectors and nested structures."""

from harness.ir import make_ir_loader
from harness.kernels import CALLEE_FIXTURE, KernelTest

load_ir = make_ir_loader(__file__)


class AggregateTest(KernelTest):
    fixture = CALLEE_FIXTURE

    def test_insertelement_and_insertvalue_chains(self):
        """Some indices are written twice, %b has two users, and the vector chain feeds the struct chain."""
        body = load_ir("insertion_chains_body.ll")
        self.assert_kernel_output(body, lambda lane, x: 3014 + 2 * lane)

    def test_struct_with_exponentially_many_empty_members(self):
        def generate_nested_empty_types(depth):
            types = ["%t0 = type {}"]
            for level in range(depth):
                types.append(f"%t{level + 1} = type " + "{" + f"%t{level}, %t{level}" + "}")
            return "\n".join(types) + "\n"

        types = generate_nested_empty_types(60)
        body = """
            %all = load {%t60, i32}, ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @words, i32 1)
            %r = extractvalue {%t60, i32} %all, 1
            ret i32 %r"""
        self.assert_kernel_output(
            body,
            lambda lane, x: 6,
            definitions=types + "@words = internal addrspace(1) global [2 x i32] [i32 5, i32 6]",
        )
