"""`extractelement` and `insertelement` with a variable index."""

from harness.ir import make_ir_loader
from harness.kernels import INPUT_DWORDS, KernelTest

load_ir = make_ir_loader(__file__)


class VectorIndexingTest(KernelTest):
    def test_index_with_temporal_divergence(self):
        body = load_ir("temporal_divergence_body.ll")
        self.assert_kernel_output(body, lambda lane, x: INPUT_DWORDS[lane + lane % 8])

    def test_uniform_and_divergent_indices_into_i64_vector(self):
        body = load_ir("i64_vector_body.ll")
        self.assert_kernel_output(
            body,
            lambda lane, x: INPUT_DWORDS[lane + 9] + (lane if lane % 8 == 5 else INPUT_DWORDS[lane + lane % 8 * 2]),
        )

    def test_small_indexed_alloca_is_promoted_to_registers(self):
        body = """
            %array = alloca [4 x i32], addrspace(5)
            store <4 x i32> <i32 3, i32 1, i32 4, i32 1>, ptr addrspace(5) %array
            %index = and i32 %x, 3
            %element_ptr = getelementptr i32, ptr addrspace(5) %array, i32 %index
            %r = load i32, ptr addrspace(5) %element_ptr"""
        self.assertEqual(
            (self.count_matches(r"scratch_", body), self.count_matches(r"private_segment_fixed_size 0", body)),
            (0, 1),
        )


class SubDwordIndexingTest(KernelTest):
    def test_i8_elements_with_divergent_indices(self):
        body = """
            %v = load <16 x i8>, ptr addrspace(1) %source, align 4
            %i = and i32 %id, 15
            %j = and i32 %x, 15
            %w = insertelement <16 x i8> %v, i8 77, i32 %i
            %e = extractelement <16 x i8> %w, i32 %j
            %r = zext i8 %e to i32"""
        self.assert_kernel_output(
            body, lambda lane, x: 77 if lane % 16 == x % 16 else INPUT_DWORDS[lane + x % 16 // 4] >> x % 4 * 8 & 255
        )
