  %c = icmp eq i32 %x, %y
  %q = addrspacecast ptr addrspace(1) %in to ptr addrspace(4)
  %p = select i1 %c, ptr addrspace(4) @t, ptr addrspace(4) %q
  %r = load i32, ptr addrspace(4) %p
