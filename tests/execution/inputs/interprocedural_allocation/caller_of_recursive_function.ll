define internal i32 @triangle(i32 %n) noinline {
entry:
  %is_zero = icmp eq i32 %n, 0
  br i1 %is_zero, label %base, label %step
base:
  ret i32 0
step:
  %previous = sub i32 %n, 1
  %rest = call i32 @triangle(i32 %previous)
  %sum = add i32 %rest, %n
  ret i32 %sum
}

define internal i32 @outer(i32 %x) noinline {
  %n = and i32 %x, 3
  %sum = call i32 @triangle(i32 %n)
  %product = mul i32 %sum, %x
  ret i32 %product
}
