define amdgpu_ps float @main(float %x) {
  %first = ${operand}
  %square = fmul float %first, %first
  %result = call float @llvm.amdgcn.softwqm.f32(float %square)
  ret float %result
}
