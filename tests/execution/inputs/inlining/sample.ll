define internal float @sample(<8 x i32> %image, <4 x i32> %sampler, float %x) alwaysinline {
  %texel = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %x, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret float %texel
}

define amdgpu_ps float @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %x) {
  %doubled = fadd float %x, %x
  %texel = call float @sample(<8 x i32> %image, <4 x i32> %sampler, float %doubled)
  ret float %texel
}
