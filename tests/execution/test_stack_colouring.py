"""Stack colouring: allocas with disjoint lifetimes share frame memory."""

import json
import random

from harness.ir import format_function, make_ir_loader
from harness.kernels import LANE_COUNT, KernelTest
from harness.toolchain import RIPTIDE

load_ir = make_ir_loader(__file__)


def format_lifetime_start(index):
    return f"""call void @llvm.lifetime.start.p5(ptr addrspace(5) %a{index})
               %v{index} = add i32 %x, {index}
               store volatile i32 %v{index}, ptr addrspace(5) %a{index}\n"""


def format_lifetime_end(index):
    return f"call void @llvm.lifetime.end.p5(ptr addrspace(5) %a{index})\n"


def generate_sliding_lifetimes(object_count, live_count, has_branches):
    """Returns a kernel with `object_count` allocas of 420 bytes, of which `live_count` are live at once."""
    lines = [f"%a{index} = alloca [420 x i8], addrspace(5)" for index in range(object_count)]
    for index in range(object_count):
        lines.append(format_lifetime_start(index))
        if has_branches:
            lines += [
                f"br i1 %c, label %then{index}, label %next{index}",
                f"then{index}:",
                f"store volatile i32 0, ptr addrspace(5) %a{index}",
                f"br label %next{index}",
                f"next{index}:",
            ]
        if index + 1 >= live_count:
            lines.append(format_lifetime_end(index + 1 - live_count))
    return format_function("amdgpu_kernel void @k(i32 %x, i1 %c)", *lines, "ret void")


def generate_random_lifetimes(object_count):
    """Returns a 2-iteration loop that stores %x + index in each alloca, and sums it at the lifetime's end."""
    generator = random.Random(object_count)
    allocas = [
        f"%a{index} = alloca [{generator.randrange(1, 9)} x i32], align {generator.choice((4, 16))}, addrspace(5)"
        for index in range(object_count)
    ]
    live, pending, statements, ended_count = [], list(range(object_count)), [], 0
    while live or pending:
        if pending and generator.randrange(10) >= len(live):
            live.append(pending.pop())
            statements.append(format_lifetime_start(live[-1]))
        else:
            index = live.pop(generator.randrange(len(live)))
            statements.append(
                load_ir("lifetime_end_body.ll", index=index, step=ended_count, next_step=ended_count + 1)
            )
            ended_count += 1
    return load_ir(
        "lifetime_loop_body.ll",
        allocas="\n".join(allocas),
        statements="".join(statements),
        object_count=object_count,
    )


class StackColouringTest(KernelTest):
    def test_frame_size_equals_peak_of_live_objects(self):
        for object_count, live_count, has_branches in ((20000, 1, False), (2000, 3, True), (1000, 300, False)):
            with self.subTest(object_count=object_count):
                source = generate_sliding_lifetimes(object_count, live_count, has_branches)
                output = self.run_checked(RIPTIDE, "-mcpu=gfx942", "-filetype=null", "--stats=json", stdin=source)
                self.assertEqual(json.loads(output)["functions"][0]["scratch_bytes"], 420 * live_count)

    def test_overlapping_random_lifetimes_preserve_values(self):
        for object_count in (40, 400):
            body = generate_random_lifetimes(object_count)
            self.assert_kernel_output(
                body, lambda lane, x: 2 * (x * object_count + sum(range(object_count))), processors=("gfx942",)
            )


class LifetimeMarkerTest(KernelTest):
    def test_only_objects_with_disjoint_lifetimes_share_memory(self):
        body = load_ir("nested_lifetimes_body.ll", element_count=LANE_COUNT)
        self.assert_kernel_output(body, lambda lane, x: (x - lane) * 5)
        self.assertEqual(
            self.count_matches(rf"\.amdhsa_private_segment_fixed_size {2 * 4 * LANE_COUNT}\b", body), 1
        )

    def test_live_range_starts_at_first_use(self):
        body = load_ir("late_first_use_body.ll", element_count=LANE_COUNT)
        self.assert_kernel_output(body, lambda lane, x: x - lane)
        self.assertEqual(self.count_matches(rf"\.amdhsa_private_segment_fixed_size {4 * LANE_COUNT}\b", body), 1)
