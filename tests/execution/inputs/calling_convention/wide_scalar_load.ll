declare void @callee()

define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out, <2 x i64> %a, i32 %b, <4 x i32> %c,
    i32 %stored, <2 x i32> %d, <4 x double> %e) #0 {
  %address = getelementptr i32, ptr addrspace(1) %out, i32 4
  %vector = load <16 x i32>, ptr addrspace(1) %in, align 16
  store <16 x i32> %vector, ptr addrspace(3) null, align 16
  call void @callee()
  %unused_product = fmul <4 x double> %e, zeroinitializer
  %unused_square = mul <2 x i32> %d, %d
  store i32 %stored, ptr addrspace(1) null
  ret void
}
attributes #0 = { "amdgpu-num-sgpr"="32" }
