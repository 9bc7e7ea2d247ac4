@ring = external addrspace(3) global [0 x i32], align 65536
@tail = external addrspace(3) global [0 x i32], align 4
@array = private addrspace(3) global [6 x i32] poison, align 8

define amdgpu_gs void @main(i32 %value) {
  store volatile i32 %value, ptr addrspace(3) @ring
  store volatile i32 %value, ptr addrspace(3) @tail
  store volatile i32 %value, ptr addrspace(3) @array
  ret void
}
