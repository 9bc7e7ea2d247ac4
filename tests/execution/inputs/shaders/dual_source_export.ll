define amdgpu_ps void @main(i32 %u, i1 %is_live) {
  ${kill}
  %swapped = call i32 @llvm.amdgcn.mov.dpp8.i32(i32 %u, i32 14570689)
  %restored = call i32 @llvm.amdgcn.mov.dpp8.i32(i32 %swapped, i32 14570689)
  call void @llvm.amdgcn.exp.i32(i32 21, i32 1, i32 ${exported}, i32 0, i32 0, i32 0, i1 true, i1 true)
  ret void
}
