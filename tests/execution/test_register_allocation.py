"""Register tuples, register pressure in loops, spilling, and live values across calls."""

import re

from harness.ir import format_function, make_ir_loader
from harness.kernels import INPUT_DWORDS, LANE_COUNT, KernelTest, format_kernel

load_ir = make_ir_loader(__file__)

CALLEE = """
define i32 @increment(i32 %x) noinline {
  %y = add i32 %x, 1
  ret i32 %y
}"""
SCALAR_COUNT = 64


class RegisterAllocationTest(KernelTest):
    def test_pairs_with_common_dword_form_one_tuple(self):
        body = load_ir("shared_dword_body.ll")
        self.assert_kernel_output(
            body,
            lambda lane, x: x + (x ^ 1) + 2 * lane + ((lane << 32 | x) >> 5) + ((lane << 32 | x ^ 1) >> 5),
            definitions=f"@slots = addrspace(3) global [{LANE_COUNT} x <2 x i64>] poison",
        )

    def test_duplicated_workgroup_id_forms_sgpr_pair(self):
        body = """
            %group = call i32 @llvm.amdgcn.workgroup.id.x()
            %half = insertelement <2 x i32> poison, i32 %group, i32 0
            %both = insertelement <2 x i32> %half, i32 %group, i32 1
            %pair = bitcast <2 x i32> %both to i64
            %lane = zext i32 %id to i64
            %equal = icmp eq i64 %pair, %lane
            %r = zext i1 %equal to i32"""
        self.assert_kernel_output(body, lambda lane, x: lane == 0)

    def test_sgpr_spills_overflow_from_vgpr_lanes_to_scratch(self):
        """Lane 0 is inactive, and each reload is between a comparison and the select that reads its SCC.

        The callee's frame exceeds the offset field, so its address additions clobber SCC.
        """
        value_count = 3000

        def generate_definition(index):
            return (
                f"%v{index + 1} = mul i32 %v{index}, 77\nstore volatile i32 %v{index + 1}, ptr addrspace(1) %source"
            )

        def generate_use(index):
            return f"""%c{index} = icmp sgt i32 %s{index}, -1
                %t{index} = select i1 %c{index}, i32 %v{value_count - index}, i32 {2**30 + 3}
                %s{index + 1} = add i32 %s{index}, %t{index}"""

        values = "\n".join(map(generate_definition, range(value_count)))
        uses = "\n".join(map(generate_use, range(value_count)))
        body = load_ir("sgpr_spill_body.ll", value_count=value_count, values=values, uses=uses)
        total = 6
        for index in range(value_count):
            total = (total + (5 * pow(77, value_count - index, 2**32) if total < 2**31 else 2**30 + 3)) % 2**32
        caller_body = "%r = call i32 @f(ptr addrspace(1) %source, i32 %id, i32 %n)"
        vgpr_limit = '"amdgpu-num-vgpr"="24"'
        callee = format_function(
            f"i32 @f(ptr addrspace(1) %source, i32 %id, i32 %n) {vgpr_limit}", "entry:", body, "ret i32 %r"
        )
        self.assert_kernel_output(body, lambda lane, x: total * (lane != 0), attributes=vgpr_limit)
        self.assert_kernel_output(caller_body, lambda lane, x: total * (lane != 0), definitions=callee)
        self.assertGreater(self.count_matches("s_mov_b32 exec_lo, 1", body, attributes=vgpr_limit), 1000)

    def test_wmma_accumulators_are_not_copied_in_spilling_loop(self):
        def generate_unrolled(file_name):
            return "".join(load_ir(file_name, index=index) for index in range(34))

        def generate_phis():
            return "\n".join(
                f"%c{index} = phi <8 x float> [%initial{index}, %entry], [%d{index}, %loop]" for index in range(34)
            )

        def generate_stores():
            return "\n".join(f"store volatile <8 x float> %d{index}, ptr addrspace(1) %out" for index in range(34))

        body = load_ir(
            "wmma_loop_body.ll",
            loads=generate_unrolled("wmma_loads_body.ll"),
            phis=generate_phis(),
            steps=generate_unrolled("wmma_step_body.ll"),
            stores=generate_stores(),
        )
        source = format_kernel(body, attributes='"amdgpu-flat-work-group-size"="32,32"')
        assembly = self.compile_to_assembly(source, "-mcpu=gfx1100")
        loop = assembly[assembly.index("v_wmma"):assembly.rindex("v_wmma")]
        self.assertIn("scratch_load", loop)
        self.assertEqual(re.findall(r"(?:mov|swap)_b32\S* v\d+, v\d+", loop), [])


class CallPressureTest(KernelTest):
    def test_call_with_dynamic_alloca_and_more_live_sgprs_than_callee_saved(self):
        """The size of the dynamic stack occupies a callee-saved SGPR during the call."""

        def generate_body():
            lines = ["%array = alloca i32, i32 %n, addrspace(5)", "store volatile i32 %x, ptr addrspace(5) %array"]
            for index in range(SCALAR_COUNT):
                lines.append(f"%scalar{index} = call i32 @llvm.amdgcn.readlane.i32(i32 %x, i32 {index % 32})")
            lines.append("%sum0 = call i32 @increment(i32 %x)")
            for index in range(SCALAR_COUNT):
                lines.append(f"%sum{index + 1} = sub i32 %scalar{index}, %sum{index}")
            lines += [
                "%saved = load volatile i32, ptr addrspace(5) %array",
                f"%r = add i32 %sum{SCALAR_COUNT}, %saved",
            ]
            return "\n".join(lines)

        def compute_expected(_, x):
            total = x + 1
            for index in range(SCALAR_COUNT):
                total = INPUT_DWORDS[index % 32] - total
            return total + x

        self.assert_kernel_output(
            generate_body(), compute_expected, definitions=CALLEE, processors=("gfx700", "gfx900", "gfx942")
        )
