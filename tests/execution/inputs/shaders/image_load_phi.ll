define amdgpu_ps float @main(<8 x i32> inreg %image, i32 %x, <4 x float> %old) {
entry:
  %odd = trunc i32 %x to i1
  br i1 %odd, label %load, label %join
load:
  %new = call <4 x float> @llvm.amdgcn.image.load.1d(i32 15, i32 %x, <8 x i32> %image, i32 0, i32 0)
  br label %join
join:
  %texel = phi <4 x float> [%old, %entry], [%new, %load]
  %r = extractelement <4 x float> %texel, i32 2
  ret float %r
}
