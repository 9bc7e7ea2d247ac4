; A pixel shader for gfx11 and gfx12: it interpolates one attribute, and scales it by a value loaded from LDS.
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps void @main(i32 inreg %primitive, i32 inreg %scale.address, <2 x float> %barycentrics) {
  %i = extractelement <2 x float> %barycentrics, i32 0
  %j = extractelement <2 x float> %barycentrics, i32 1
  %parameters = call float @llvm.amdgcn.lds.param.load(i32 0, i32 1, i32 %primitive)
  %partial = call float @llvm.amdgcn.interp.inreg.p10(float %parameters, float %i, float %parameters)
  %value = call float @llvm.amdgcn.interp.inreg.p2(float %parameters, float %j, float %partial)
  %address = and i32 %scale.address, 1020
  %as.dword = or i32 %address, u0x20000
  %scale = call float @llvm.amdgcn.lds.direct.load.f32(i32 %as.dword)
  %red = fmul float %value, %scale
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %red, float 0.0, float 0.0, float 1.0, i1 true, i1 true)
  ret void
}
