define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(3) %local, ptr addrspace(1) %null) {
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %zero = ptrtoint ptr addrspace(1) %null to i32
  %sum = add i32 %y, %zero
  store volatile i32 %sum, ptr addrspace(3) %local
  %reloaded = load volatile i32, ptr addrspace(3) %local
  %element_ptr = getelementptr i32, ptr addrspace(1) %out, i32 %y
  store i32 %reloaded, ptr addrspace(1) %element_ptr
  ret void
}
