@shared = internal addrspace(3) global [${lds_bytes} x i8] poison
define amdgpu_kernel void @k(ptr addrspace(1) %buffer) "amdgpu-flat-work-group-size"="1,256" {
  call void asm sideeffect "${text}", "{s[20:21]},s,~{v${last_vgpr}},~{s30},~{vcc}"(
      ptr addrspace(1) %buffer, ptr addrspace(3) @shared)
  ret void
}
