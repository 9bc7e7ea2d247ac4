%first = ${first_sample}
  %green = extractelement <4 x float> %first, i32 1
  call void @llvm.amdgcn.struct.buffer.store.f32(float %green, <4 x i32> %buffer, i32 %index, i32 0, i32 0, i32 0)
  %permuted = fadd float %green, %u
  %second = ${second_sample}
  %r = extractelement <4 x float> %second, i32 3
