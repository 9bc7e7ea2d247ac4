define amdgpu_cs void @main(i32 %even, i32 %odd) {
  call void @llvm.amdgcn.ds.gws.init(i32 %odd, i32 0)
  ret void
}
