; Returns 100 * %x. The loop would overflow the stack if the allocations outlived their calls.
define internal i32 @copy_through_stack(i32 %x) alwaysinline {
  %index = and i32 %x, 15
  %count = add i32 %index, 256
  %array = alloca i32, i32 %count, addrspace(5)
  %element = getelementptr i32, ptr addrspace(5) %array, i32 %index
  store volatile i32 %x, ptr addrspace(5) %element
  %result = load volatile i32, ptr addrspace(5) %element
  ret i32 %result
}

define internal i32 @f(i32 %x) alwaysinline {
entry:
  br label %loop
loop:
  %iteration = phi i32 [0, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%result, %loop]
  %value = call i32 @copy_through_stack(i32 %x)
  %result = add i32 %sum, %value
  %next = add i32 %iteration, 1
  %is_done = icmp eq i32 %next, 100
  br i1 %is_done, label %exit, label %loop
exit:
  ret i32 %result
}
