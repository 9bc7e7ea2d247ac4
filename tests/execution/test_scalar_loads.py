"""Legality and addressing of scalar loads. The scalar cache is not coherent with vector stores."""

from harness.ir import make_ir_loader
from harness.kernels import INPUT_DWORDS, KernelTest
from harness.toolchain import HSA_OPTION

load_ir = make_ir_loader(__file__)

ACQUIRES = (
    'load atomic i32, ptr addrspace(3) @flag syncscope("workgroup") acquire, align 4',
    'fence syncscope("workgroup") acquire',
    "call void @llvm.amdgcn.s.barrier()",
)
RELEASES = (
    'store atomic i32 1, ptr addrspace(3) @flag syncscope("workgroup") release, align 4',
    'fence syncscope("workgroup") release',
    "call void @llvm.amdgcn.s.barrier()",
)


class ScalarLoadTest(KernelTest):
    def is_vector_load(self, before_load, after_store=""):
        """Returns True if the uniform load of %data, in a block before the store to it, selects a vector load."""
        assembly = self.compile_to_assembly(
            load_ir("load_before_store.ll", before_load=before_load, after_store=after_store),
            HSA_OPTION,
            "-mcpu=gfx900",
        )
        return "global_load_dword" in assembly

    def test_acquire_with_released_store_forces_vector_load(self):
        for acquire, release in zip(ACQUIRES, RELEASES):
            with self.subTest(acquire):
                self.assertTrue(self.is_vector_load(acquire, release))
                self.assertFalse(self.is_vector_load(acquire))
                self.assertFalse(self.is_vector_load("", release))

    def test_inline_assembly_clobbers_memory_unless_memory_none(self):
        assembly = 'call void asm sideeffect "global_store_dword $0, $1, off", "v,v"(ptr addrspace(1) %data, i32 1)'
        self.assertTrue(self.is_vector_load(assembly))
        self.assertFalse(self.is_vector_load('call void asm sideeffect "s_nop 0", ""() memory(none)'))

    def test_cache_invalidation_counts_as_acquire(self):
        self.assertTrue(self.is_vector_load("call void @llvm.amdgcn.buffer.wbinvl1()"))

    def test_misaligned_base_and_offset_with_aligned_sum(self):
        body = load_ir("misaligned_base_body.ll")
        self.assert_kernel_output(body, lambda lane, x: INPUT_DWORDS[2])
