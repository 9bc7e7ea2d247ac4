define internal i32 @sum(i32 %n) noinline {
  %is_zero = icmp eq i32 %n, 0
  br i1 %is_zero, label %zero, label %recurse
recurse:
  %next = sub i32 %n, 1
  %partial_sum = call i32 @sum(i32 %next)
  %total = add i32 %partial_sum, %n
  ret i32 %total
zero:
  ret i32 0
}
