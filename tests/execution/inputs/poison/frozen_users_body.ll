  %slot = alloca i32, addrspace(5)
  %base = mul i32 %id, %n
  %odd = or disjoint i32 %id, 1
  store i32 %odd, ptr addrspace(5) %slot
  %loaded = load i32, ptr addrspace(5) %slot
  %frozen = freeze i32 %loaded
  %product = mul i32 %frozen, %n
  %by_constant = mul i32 %frozen, 5
  %difference = sub i32 %product, %by_constant
  %r = add i32 %difference, %base
