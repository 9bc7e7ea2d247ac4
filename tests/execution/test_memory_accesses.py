"""Load merging, alias analysis, address formation and divergent buffer descriptors."""

from harness.kernels import INPUT_DWORDS, KernelTest


class MemoryAccessTest(KernelTest):
    def test_scalar_load_is_skipped_when_exec_is_zero(self):
        body = """
              %is_out_of_range = icmp ugt i32 %id, 500
              br i1 %is_out_of_range, label %load, label %done
            load:
              %invalid_ptr = getelementptr i8, ptr addrspace(1) %in, i64 1099511627776
              %y = load i32, ptr addrspace(1) %invalid_ptr
              br label %done
            done:
              %r = phi i32 [%x, %entry], [%y, %load]"""
        self.assert_kernel_output(body, lambda lane, x: x)

    def test_uniform_load_observes_may_alias_store(self):
        body = """
            %first = getelementptr i32, ptr addrspace(1) %in, i32 100
            store i32 %n, ptr addrspace(1) %first
            %element_ptr = mul i32 %n, 20
            %alias = getelementptr i32, ptr addrspace(1) %in, i32 %element_ptr
            %r = load i32, ptr addrspace(1) %alias"""
        self.assert_kernel_output(body, lambda lane, x: 5)

    def test_adjacent_loads_are_not_merged_across_store(self):
        body = """
            store volatile i32 1, ptr addrspace(3) @a
            store volatile i32 2, ptr addrspace(3) @b
            %p = load i32, ptr addrspace(3) @a
            store i32 %n, ptr addrspace(3) @b
            %q = load i32, ptr addrspace(3) @b
            %r = sub i32 %q, %p"""
        definitions = """
            @a = internal addrspace(3) global i32 poison
            @b = internal addrspace(3) global i32 poison"""
        self.assert_kernel_output(body, lambda lane, x: 4, definitions)

    def test_wrapping_index_is_not_folded_into_offset(self):
        body = """
            %low = sub i32 %id, %n
            %restored = add i32 %low, 5
            %wide = zext i32 %restored to i64
            %element_ptr = getelementptr i32, ptr addrspace(1) %in, i64 %wide
            %r = load i32, ptr addrspace(1) %element_ptr"""
        self.assert_kernel_output(body, lambda lane, x: x)

    def test_buffer_load_with_divergent_descriptor(self):
        body = """
            %selector = and i32 %id, 3
            %base = getelementptr [64 x i32], ptr addrspace(1) %in, i32 %selector
            %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(
                ptr addrspace(1) %base, i16 0, i64 256, i32 822243328)
            %offset = shl i32 %id, 2
            %r = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(
                ptr addrspace(8) %buffer, i32 %offset, i32 0, i32 0)"""
        self.assert_kernel_output(body, lambda lane, x: INPUT_DWORDS[lane % 4 * 64 + lane])

    def test_adjacent_loads_merge_and_use_scalar_base(self):
        body = """
            %next = getelementptr i32, ptr addrspace(1) %source, i32 1
            %y = load i32, ptr addrspace(1) %next
            %r = mul i32 %x, %y"""
        self.assertEqual(self.count_matches(r"global_load_b64 v\[\d+:\d+\], v\d+, s\[", body), 1)
