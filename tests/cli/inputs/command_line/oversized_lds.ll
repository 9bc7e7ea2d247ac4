@big = addrspace(3) global [20000 x i32] poison

define amdgpu_kernel void @k() { store volatile i32 0, ptr addrspace(3) @big
  ret void
}
