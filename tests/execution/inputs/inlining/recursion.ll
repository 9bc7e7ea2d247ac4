; Returns the sum of the integers up to %x & 3, through two functions that call each other.
define internal i32 @step(i32 %n) ${step_attribute} {
  %previous = sub i32 %n, 1
  %sum = call i32 @f(i32 %previous)
  %result = add i32 %sum, %n
  ret i32 %result
}

define internal i32 @f(i32 %x) alwaysinline {
entry:
  %n = and i32 %x, 3
  %is_zero = icmp eq i32 %n, 0
  br i1 %is_zero, label %exit, label %recurse
recurse:
  %sum = call i32 @step(i32 %n)
  br label %exit
exit:
  %result = phi i32 [0, %entry], [%sum, %recurse]
  ret i32 %result
}
