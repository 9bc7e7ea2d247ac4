; Calls @consume three times on one array. Each call must see the original, not the previous call's store.
define internal i32 @consume(ptr addrspace(5) byval([${length} x i32]) %array, i32 %index) alwaysinline {
  %element = getelementptr i32, ptr addrspace(5) %array, i32 %index
  %value = load i32, ptr addrspace(5) %element
  store i32 0, ptr addrspace(5) %element
  ret i32 %value
}

define internal i32 @f(i32 %x) alwaysinline {
entry:
  %array = alloca [${length} x i32], addrspace(5)
  %index = and i32 %x, 3
  %element = getelementptr i32, ptr addrspace(5) %array, i32 %index
  store i32 %x, ptr addrspace(5) %element
  br label %loop
loop:
  %iteration = phi i32 [0, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%result, %loop]
  %value = call i32 @consume(ptr addrspace(5) byval([${length} x i32]) %array, i32 %index)
  %result = add i32 %sum, %value
  %next = add i32 %iteration, 1
  %is_done = icmp eq i32 %next, 3
  br i1 %is_done, label %exit, label %loop
exit:
  ret i32 %result
}
