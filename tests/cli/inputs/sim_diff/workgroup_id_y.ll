define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  atomicrmw volatile add ptr addrspace(1) %out, i32 %y monotonic
  ret void
}
