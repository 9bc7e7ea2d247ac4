define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workgroup.id.x()
  %part = lshr i32 %x, 3
  store i32 %part, ptr addrspace(1) %out
  ret void
}
