define amdgpu_kernel void @k(ptr addrspace(1) %results) {
  %old = atomicrmw add ptr addrspace(1) %results, i64 1 seq_cst
  call void @llvm.amdgcn.ds.gws.barrier(i32 2, i32 0)
  %count = load atomic i64, ptr addrspace(1) %results seq_cst, align 8
  %result = getelementptr [1 x i64], ptr addrspace(1) %results, i64 1, i64 %old
  store i64 %count, ptr addrspace(1) %result
  ret void
}
