define <2 x i32> @f(i32 %a, i32 %b, float %x) "no-nans-fp-math"="true" {
  %y = call nnan float @llvm.fmuladd.f32(float %x, float %x, float undef)
  %s = shl nsw i32 %a, %b
  %r = insertelement <2 x i32> poison, i32 %s, i32 0
  ret <2 x i32> %r
}
