  %local = getelementptr i32, ptr addrspace(3) @local, i32 %id
  store volatile i32 1, ptr addrspace(3) %local
  %pointer = load volatile ptr, ptr addrspace(1) @table
  call i32 @exchange.a(i32 %id, i32 20)
  call i32 %pointer(i32 %id, i32 300)
  %p = call i32 @exchange.a(i32 %id, i32 0)
  %q = call i32 %pointer(i32 %id, i32 0)
  %s = load volatile i32, ptr addrspace(3) %local
  %sum = add i32 %p, %q
  %r = add i32 %sum, %s
