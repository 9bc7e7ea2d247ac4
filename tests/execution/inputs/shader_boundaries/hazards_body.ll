%loaded = load float, ptr addrspace(1) %pointer
  %negative = fcmp olt float %x, 0.0
  %result = select i1 %negative, float %loaded, float %x
  store float %result, ptr addrspace(1) %pointer
