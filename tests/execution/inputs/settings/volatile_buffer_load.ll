define amdgpu_cs float @main(<4 x i32> inreg %buffer) {
  %value = call float @llvm.amdgcn.raw.atomic.buffer.load.f32(<4 x i32> %buffer, i32 0, i32 0, i32 -2147483648)
  ret float %value
}
