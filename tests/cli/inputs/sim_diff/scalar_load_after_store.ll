define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store volatile i32 5, ptr addrspace(1) %p
  %x = call i32 asm sideeffect "s_load_dword $0, $1, 0 glc", "=s,s"(ptr addrspace(1) %p)
  store i32 %x, ptr addrspace(1) %q
  ret void
}
