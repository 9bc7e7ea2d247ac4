define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i, i8 %small) {
  %base = call ptr addrspace(7) @llvm.r600.implicitarg.ptr()
  %element_ptr = getelementptr i32, ptr addrspace(7) %base, i32 ${index}
  %v = load i32, ptr addrspace(7) %element_ptr
  %w = zext i8 %small to i32
  %sum = add i32 %v, %w
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
