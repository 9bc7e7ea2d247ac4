  %slot = alloca ptr, addrspace(5)
  store volatile ptr @clobber, ptr addrspace(5) %slot
  %callee = load volatile ptr, ptr addrspace(5) %slot
  %y = call i32 %callee(i32 %id)
  %r = mul i32 %x, %y
