define float @f(ptr addrspace(1) %p) {
  %v = load <8 x float>, ptr addrspace(1) %p
  %squares = fmul <8 x float> %v, %v
  %r = call float @llvm.vector.reduce.fadd(float 0.0, <8 x float> %squares)
  ret float %r
}
