define <6 x i32> @f(<16 x float> %a, <16 x float> %b) {
  %r = call <6 x i32> @llvm.amdgcn.cvt.scalef32.2xpk16.fp6.f32(<16 x float> %a, <16 x float> %b, float 1.0)
  ret <6 x i32> %r
}
