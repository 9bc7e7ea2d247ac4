define amdgpu_kernel void @k(ptr addrspace(1) %out, i1 %condition) {
  br i1 %condition, label %write, label %exit
write:
  store volatile i32 1000, ptr addrspace(1) %out
  br label %exit
exit:
  ret void
}
