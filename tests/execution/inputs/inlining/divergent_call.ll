; For an odd %x, counts the trailing ones in a divergent loop with two returns. Otherwise returns 100.
define internal i32 @count_ones(i32 %x) {
entry:
  br label %loop
loop:
  %count = phi i32 [0, %entry], [%next, %latch]
  %shifted = lshr i32 %x, %count
  %is_set = trunc i32 %shifted to i1
  br i1 %is_set, label %latch, label %found
latch:
  %next = add i32 %count, 1
  %is_done = icmp eq i32 %next, 3
  br i1 %is_done, label %saturated, label %loop
found:
  ret i32 %count
saturated:
  ret i32 50
}

define internal i32 @f(i32 %x) alwaysinline {
entry:
  %is_odd = trunc i32 %x to i1
  br i1 %is_odd, label %odd, label %exit
odd:
  %count = call i32 @count_ones(i32 %x) alwaysinline
  br label %exit
exit:
  %result = phi i32 [100, %entry], [%count, %odd]
  ret i32 %result
}
