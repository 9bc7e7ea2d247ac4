  %x = uitofp i32 %id to float
  %pair = call {float, i1} @llvm.amdgcn.div.scale.f32(float %x, float 3.0, i1 true)
  %same = extractvalue {float, i1} %pair, 0
  %scaled = extractvalue {float, i1} %pair, 1
  %odd = trunc i32 %id to i1
  %flag = and i1 %scaled, %odd
  %y = call float @llvm.amdgcn.div.fmas.f32(float 2.0, float 3.0, float %same, i1 %flag)
  %z = call float @llvm.amdgcn.div.fixup.f32(float %y, float 3.0, float %x)
  %r = bitcast float %z to i32
  ret i32 %r
