target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(7) %source, ptr addrspace(7) noalias %destination) {
  %x = load i32, ptr addrspace(7) %source
  store i32 %x, ptr addrspace(7) %destination
  ret void
}
