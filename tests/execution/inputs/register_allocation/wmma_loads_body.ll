  %initial${index} = load volatile <8 x float>, ptr addrspace(1) %source
  %dword${index} = load volatile i32, ptr addrspace(1) %source
