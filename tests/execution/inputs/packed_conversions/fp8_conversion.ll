define <2 x i16> @f(<2 x i16> %old, float %scale) {
  %result = call <2 x i16> @llvm.amdgcn.cvt.scalef32.pk.fp8.f16(<2 x i16> %old, <2 x half> <half 4.0, half 0.0>,
                                                                float %scale, i1 false)
  ret <2 x i16> %result
}
