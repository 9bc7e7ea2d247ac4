@shared = internal addrspace(3) global [4 x i32] poison

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %third = getelementptr i32, ptr addrspace(3) @shared, i32 2
  store volatile <4 x i32> zeroinitializer, ptr addrspace(3) @shared
  store i32 1, ptr addrspace(3) @shared
  store i32 3, ptr addrspace(3) %third
  %all = load volatile <4 x i32>, ptr addrspace(3) @shared
  store <4 x i32> %all, ptr addrspace(1) %out
  ret void
}
