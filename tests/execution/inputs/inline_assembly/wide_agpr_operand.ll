define amdgpu_kernel void @k(ptr addrspace(1) %data) "amdgpu-num-vgpr"="6" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %all = insertelement <8 x i32> splat (i32 1), i32 %id, i32 7
  %same = call <8 x i32> asm "", "=a,0"(<8 x i32> %all)
  %r = call i32 @llvm.vector.reduce.add(<8 x i32> %same)
  %element_ptr = getelementptr i32, ptr addrspace(1) %data, i32 %id
  store i32 %r, ptr addrspace(1) %element_ptr
  ret void
}
