define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %mode) strictfp {
  call void @llvm.set.rounding(i32 %mode) strictfp
  %id = call i32 @llvm.amdgcn.workitem.id.x() strictfp
  ${body}
  ret void
}
