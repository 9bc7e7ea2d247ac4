define internal i32 @inner(i32 %x) {
  %y = mul i32 %x, 3
  ret i32 %y
}

define internal i32 @outer(i32 %x) {
  %y = call i32 @inner(i32 %x)
  %z = add i32 %y, 1
  %w = call i32 @inner(i32 %z)
  ret i32 %w
}
