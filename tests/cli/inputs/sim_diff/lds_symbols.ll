@ring = external addrspace(3) global [0 x i32], align 65536
@emit = external addrspace(3) global [0 x i32], align 4

define amdgpu_gs float @main(float %x) {
  store volatile float %x, ptr addrspace(3) @ring
  store volatile float 1.0, ptr addrspace(3) @emit
  %y = load volatile float, ptr addrspace(3) @ring
  ret float %y
}
