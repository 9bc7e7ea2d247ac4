define amdgpu_cs <16 x half> @high(<16 x half> %a, <16 x half> %b, <16 x half> %c) {
  %r = call <16 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.tied(<16 x half> %a, <16 x half> %b,
      <16 x half> %c, i1 true)
  ret <16 x half> %r
}
