"""Loads and atomics through buffer fat pointers (address space 7)."""

from harness.ir import make_ir_loader
from harness.kernels import CALLEE_DWORDS, CALLEE_FIXTURE, KernelTest

load_ir = make_ir_loader(__file__)


class FatPointerTest(KernelTest):
    fixture = CALLEE_FIXTURE

    def test_atomics_and_load_through_fat_pointer(self):
        body = """
            %base = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(
                ptr addrspace(1) %data, i16 0, i64 512, i32 822243328)
            %lane_ptr = getelementptr [4 x i32], ptr addrspace(7) %base, i32 8, i32 %id
            %r = call i32 @update(ptr addrspace(7) %lane_ptr)
            ret i32 %r"""
        definitions = load_ir("atomic_update.ll")
        self.assert_kernel_output(body, lambda lane, x: ~(CALLEE_DWORDS[32 + lane] + 5 & 255), definitions)

    def test_waterfall_loops_in_switch_cases(self):
        def generate_case(index):
            return f"""case{index}:
                %pointer{index} = getelementptr i32, ptr addrspace(7) %lane_ptr, i32 {index}
                %v{index} = load i32, ptr addrspace(7) %pointer{index}
                br label %join"""

        cases = "\n".join(map(generate_case, range(3)))
        body = load_ir("switch_body.ll", cases=cases)
        self.assert_kernel_output(body, lambda lane, x: 7 if lane % 4 == 3 else CALLEE_DWORDS[32 + lane + lane % 4])
