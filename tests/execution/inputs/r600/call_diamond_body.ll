  %odd = trunc i32 %x to i1
  br i1 %odd, label %left, label %right
left:
  %a = call i32 @outer(i32 %x)
  %b = call i32 @inner(i32 %a)
  br label %join
right:
  %c = call i32 @inner(i32 %y)
  br label %join
join:
  %r = phi i32 [%b, %left], [%c, %right]
