  %vector = load volatile <32 x i32>, ptr addrspace(1) null
  %texel = ${sample}
  %red = extractelement <4 x float> %texel, i32 0
  %left = call float @llvm.amdgcn.update.dpp.f32(float %red, float %red, i32 0, i32 15, i32 15, i1 false)
  %slope = fsub float %red, %left
  %r = call float @llvm.amdgcn.wqm.f32(float %slope)
  store volatile <32 x i32> %vector, ptr addrspace(1) null
