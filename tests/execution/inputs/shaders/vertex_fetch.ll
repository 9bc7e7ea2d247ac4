target triple = "amdgcn-mesa-mesa3d"

define amdgpu_vs void @main(<4 x i32> inreg %buffer, i32 %index) {
  ${loads}
  call void @llvm.amdgcn.exp.f32(i32 12, i32 15, float %c0, float %c1, float %c2, float 1.0,
      i1 true, i1 false)
  ret void
}
