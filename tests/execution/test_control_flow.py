"""Divergent and uniform loops, phis, switches and if-conversion."""

import re

from harness.ir import make_ir_loader
from harness.kernels import KernelTest, format_kernel

load_ir = make_ir_loader(__file__)


class ControlFlowTest(KernelTest):
    def test_uniform_values_are_live_out_of_divergent_loop(self):
        body = """
              br label %loop
            loop:
              %i = phi i32 [0, %entry], [%next, %loop]
              %next = add i32 %i, %n
              %odd = trunc i32 %next to i1
              %repeat = icmp ult i32 %next, %id
              br i1 %repeat, label %loop, label %done
            done:
              %r = select i1 %odd, i32 %next, i32 7"""
        self.assert_kernel_output(
            body, lambda lane, x: counter if (counter := max(5, -(-lane // 5) * 5)) % 2 else 7
        )

    def test_phi_cycle_swaps_values(self):
        body = """
              br label %loop
            loop:
              %a = phi i32 [%x, %entry], [%b, %loop]
              %b = phi i32 [%n, %entry], [%a, %loop]
              %i = phi i32 [0, %entry], [%next, %loop]
              %next = add i32 %i, 1
              %repeat = icmp ule i32 %next, %id
              br i1 %repeat, label %loop, label %done
            done:
              %r = sub i32 %a, %b"""
        self.assert_kernel_output(body, lambda lane, x: 5 - x if lane % 2 else x - 5)

    def test_constant_branch_folding_keeps_ballot_in_loop(self):
        body = load_ir("ballot_in_loop_body.ll")
        self.assert_kernel_output(body, lambda lane, x: (0x11111111 << lane % 4) + lane % 4)

    def test_irreducible_loop_with_two_entries(self):
        body = load_ir("irreducible_loop_body.ll")
        self.assert_kernel_output(body, lambda lane, x: self.evaluate_irreducible_loop(lane + 1 if lane % 2 else 1))

    def evaluate_irreducible_loop(self, value):
        while 3 * value < 100:
            value = 3 * value + 1
        return 3 * value

    def test_uniform_loop_does_not_modify_exec(self):
        body = """
              br label %loop
            loop:
              %i = phi i32 [0, %entry], [%next, %loop]
              %sum = phi i32 [0, %entry], [%r, %loop]
              %r = xor i32 %sum, %x
              %next = add i32 %i, 1
              %repeat = icmp ult i32 %next, %n
              br i1 %repeat, label %loop, label %done
            done:"""
        self.assertEqual(
            (self.count_matches(r"exec|readfirstlane", body), self.count_matches(r"s_cbranch_scc", body)), (0, 1)
        )

    def test_sparse_switch_with_loop_exit_as_default(self):
        def generate_switch_loop(case_count):
            cases = " ".join(f"i32 {3 * index}, label %case{index}" for index in range(case_count))
            blocks = "".join(f"case{index}:\n  br label %latch\n" for index in range(case_count))
            steps = ", ".join(f"[ {3 if index % 7 else 4}, %case{index} ]" for index in range(case_count))
            return load_ir("switch_loop_body.ll", cases=cases, blocks=blocks, steps=steps)

        self.assert_kernel_output(
            generate_switch_loop(100), lambda lane, x: (lane + 6) // 7 * 21 + 4, processors=("gfx900", "gfx1100")
        )
        self.assertEqual(self.count_matches("s_endpgm", generate_switch_loop(4000)), 1)

    def test_loop_nest_deeper_than_250_is_rejected(self):
        def generate_loop_nest(depth):
            headers = [f"br label %head{level}\nhead{level}:" for level in range(depth)]
            latches = [
                f"store volatile i32 0, ptr addrspace(1) %out\n"
                f"br i1 %c, label %head{level}, label %out{level}\nout{level}:"
                for level in reversed(range(depth))
            ]
            return "\n".join(["%c = icmp eq i32 %n, 0", *headers, *latches, "%r = add i32 %x, 1"])

        self.assert_compile_error(
            format_kernel(generate_loop_nest(251)),
            r"@k for gfx942.*loops nested more than 250 deep",
            "-mcpu=gfx942",
        )


class BlockLayoutTest(KernelTest):
    def test_short_divergent_branch_is_if_converted(self):
        body = """
              %c = icmp ult i32 %id, %n
              br i1 %c, label %then, label %join
            then:
              %y = mul i32 %x, %x
              br label %join
            join:
              %r = phi i32 [%y, %then], [%id, %entry]"""
        self.assert_kernel_output(body, lambda lane, x: x * x if lane < 5 else lane)
        self.assert_assembly_matches(body, "cndmask", forbidden="exec")

    def test_endpgm_is_placed_after_infinite_loop(self):
        for successors in ("label %loop, label %done", "label %done, label %loop"):
            body = f"""
                  %c = icmp eq i32 %id, 1
                  br i1 %c, {successors}
                done:
                  %r = add i32 %x, 1"""
            infinite_loop = "loop:\nstore volatile i32 999, ptr addrspace(1) %out\nbr label %loop\n}"
            source = format_kernel(body).removesuffix("}\n") + infinite_loop
            assembly = self.compile_to_assembly(source, "-mcpu=gfx900")
            self.assertEqual(re.findall(r"0x3e7|s_endpgm", assembly), ["0x3e7", "s_endpgm"])
