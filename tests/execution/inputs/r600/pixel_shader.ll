define amdgpu_ps void @s(<4 x float> inreg %a, <4 x float> inreg %b) {
  %low_constant = load <4 x float>, ptr addrspace(8) getelementptr (<4 x float>, ptr addrspace(8) null, i32 3)
  %high_constant = load <4 x float>, ptr addrspace(8) getelementptr (<4 x float>, ptr addrspace(8) null, i32 700)
  %other = load <4 x float>, ptr addrspace(10) getelementptr (<4 x float>, ptr addrspace(10) null, i32 40)
  %p = fmul <4 x float> %a, %low_constant
  %q = fadd <4 x float> %p, %high_constant
  %r = fmul <4 x float> %q, %other
  %face = call <4 x float> @llvm.r600.cube(<4 x float> %r)
  %texel = call <4 x float> @llvm.r600.tex(<4 x float> %face, i32 0, i32 0, i32 0, i32 17, i32 2,
                                          i32 1, i32 1, i32 0, i32 1)
  %dot = call float @llvm.r600.dot4(<4 x float> %texel, <4 x float> %b)
  %colour = insertelement <4 x float> %texel, float %dot, i32 2
  call void @llvm.r600.store.swizzle(<4 x float> %colour, i32 0, i32 0)
  ret void
}
