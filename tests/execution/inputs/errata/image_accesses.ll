define amdgpu_cs float @f(<8 x i32> inreg %image, float %data, i32 %x, i32 %unused, i32 %y) {
  call void @llvm.amdgcn.image.store.1d.f32.i32(float %data, i32 1, i32 %x, <8 x i32> %image, i32 0, i32 0)
  %r = call float @llvm.amdgcn.image.load.1d.f32.i32(i32 1, i32 %y, <8 x i32> %image, i32 0, i32 0)
  ret float %r
}
