"""Strength reduction and loop-invariant code motion, and their effect on register pressure."""

import math
import operator

from harness.ir import make_ir_loader
from harness.kernels import INPUT_DWORDS, KernelTest

load_ir = make_ir_loader(__file__)


class StrengthReductionTest(KernelTest):
    def test_strided_row_offsets_need_one_multiplication(self):
        def generate_row_load(row, previous):
            return f"""%row{row} = add i32 %n, {row}
                %offset{row} = mul i32 %row{row}, %n
                %index{row} = add i32 %offset{row}, %id
                %pointer{row} = getelementptr i32, ptr addrspace(1) %in, i32 %index{row}
                %element{row} = load i32, ptr addrspace(1) %pointer{row}
                %hash{row} = xor i32 {previous}, %element{row}\n"""

        body = "".join(generate_row_load(row, f"%hash{row - 1}" if row > 1 else "%x") for row in range(1, 6))
        body += "%r = add i32 %hash5, 1"

        def compute_expected(lane, x):
            for row in range(1, 6):
                x ^= INPUT_DWORDS[(5 + row) * 5 + lane]
            return x + 1

        self.assert_kernel_output(body, compute_expected)
        self.assertEqual(self.count_matches("s_mul_i32", body), 1)

    def test_constant_offsets_share_one_register_in_loop(self):
        def generate_loop(opcode):
            offsets = [f"%offset{index} = {opcode} i32 %x, {index + 1}" for index in range(40)]
            steps = [
                f"%term{index} = {opcode} i32 %offset{index}, %i\n%scaled{index} = mul i32 %hash{index}, 3\n"
                f"%hash{index + 1} = xor i32 %scaled{index}, %term{index}"
                for index in range(40)
            ]
            return load_ir("offset_loop_body.ll", offsets="\n".join(offsets), steps="\n".join(steps))

        for opcode, evaluate in (("add", operator.add), ("or", operator.or_)):

            def compute_expected(_, x):
                digest = 0
                for iteration in range(5):
                    for offset in range(1, 41):
                        digest = digest * 3 ^ evaluate(evaluate(x, offset), iteration)
                return digest

            body = generate_loop(opcode)
            self.assert_kernel_output(body, compute_expected)
            self.assertEqual(self.count_matches(r"\bv[1-9]\d\b", body), 0)

    def test_invariants_are_not_hoisted_if_they_would_spill(self):
        def generate_step(index):
            return f"""%factor{index} = mul i32 %x, {2 * index + 101}
                %c{index} = icmp ugt i32 %id, {index}
                %product{index} = mul i32 %s{index}, %factor{index}
                %s{index + 1} = select i1 %c{index}, i32 %product{index}, i32 %s{index}"""

        steps = "\n".join(map(generate_step, range(300)))
        body = load_ir("invariant_loop_body.ll", steps=steps)
        self.assert_kernel_output(
            body, lambda lane, x: math.prod(x * (2 * index + 101) for index in range(lane)) ** 5 + 1
        )
        self.assertEqual(self.count_matches("scratch_|v_writelane", body), 0)
