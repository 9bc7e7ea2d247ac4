  %a${index} = load volatile <16 x half>, ptr addrspace(1) %source
  %d${index} = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(
      <16 x half> %a${index}, <16 x half> %a${index}, <8 x float> %c${index})
  store volatile i32 %dword${index}, ptr addrspace(1) %out
