declare amdgpu_gfx float @g(float)

define amdgpu_vs float @main(float %x) {
  %y = call amdgpu_gfx float @g(float %x)
  %r = call float @llvm.amdgcn.strict.wwm.f32(float %y)
  ret float %r
}
