  %fixed = alloca i32, addrspace(5)
  %sum = alloca i32, addrspace(5)
  %i = alloca i32, addrspace(5)
  store i32 %x, ptr addrspace(5) %fixed
  store i32 1, ptr addrspace(5) %sum
  store i32 0, ptr addrspace(5) %i
  ${before_loop}
  br label %loop
loop:
  ${in_header}
  %old = load i32, ptr addrspace(5) %i
  %next = add i32 %old, 1
  store i32 %next, ptr addrspace(5) %i
  %should_add = icmp ult i32 %old, %id
  br i1 %should_add, label %add, label %skip
add:
  %term = load i32, ptr addrspace(5) %fixed
  %before = load i32, ptr addrspace(5) %sum
  %after = add i32 %before, %term
  store i32 %after, ptr addrspace(5) %sum
  br label %skip
skip:
  ${in_latch}
  %has_next = icmp ult i32 %next, %n
  br i1 %has_next, label %loop, label %done
done:
  ${after_loop}
  %r = load i32, ptr addrspace(5) %sum
