define amdgpu_ps void @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, <4 x i32> inreg %buffer,
                            float %u, float %unused, float %v, i32 %index) ${attributes} {
entry:
  ${body}
  call void @llvm.amdgcn.exp.f32(i32 0, i32 3, float %r, float %u, float poison, float poison, i1 true, i1 true)
  ret void
}
