define amdgpu_kernel void @k(i32 %count) {
  %array = alloca i32, addrspace(5)
  %dynamic = alloca i32, i32 %count, addrspace(5)
  store volatile ptr addrspace(5) %dynamic, ptr addrspace(5) %array
  %last = sub i32 %count, 1
  %element = getelementptr i32, ptr addrspace(5) %array, i32 %last
  store volatile i32 7, ptr addrspace(5) %element
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 ${version}}
