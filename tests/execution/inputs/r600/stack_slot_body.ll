  %slot = alloca <2 x i64>, addrspace(5)
  store <2 x i64> <i64 4294967301, i64 7>, ptr addrspace(5) %slot
  %second = getelementptr i64, ptr addrspace(5) %slot, i32 1
  store i64 %y, ptr addrspace(5) %second
  %a = load i64, ptr addrspace(5) %slot
  %b = load i64, ptr addrspace(5) %second
  %high = lshr i64 %a, 32
  %top = lshr i64 %b, 32
  %r = add i64 %high, %top
