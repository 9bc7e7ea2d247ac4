  %flat = addrspacecast ptr addrspace(1) %source to ptr
  %slot = alloca ptr, addrspace(5)
  store volatile ptr %flat, ptr addrspace(5) %slot
  %opaque_pointer = load volatile ptr, ptr addrspace(5) %slot
  %is_private = call i1 @llvm.amdgcn.is.private(ptr %opaque_pointer)
  %stack = addrspacecast ptr addrspace(5) %slot to ptr
  %is_stack = call i1 @llvm.amdgcn.is.private(ptr %stack)
  %both = xor i1 %is_private, %is_stack
  %r = zext i1 %both to i32
