define amdgpu_cs void @f(<4 x i32> inreg %buffer, float %y) {
  %x = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %buffer, i32 0, i32 0, i32 16)
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %x, <4 x i32> %buffer, i32 4, i32 0, i32 16)
  call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 %x, <4 x i32> %buffer, i32 8, i32 0, i32 16)
  call float @llvm.amdgcn.raw.buffer.atomic.fadd.f32(float %y, <4 x i32> %buffer, i32 12, i32 0, i32 16)
  ret void
}
