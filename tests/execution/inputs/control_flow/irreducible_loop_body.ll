  %odd = trunc i32 %id to i1
  br i1 %odd, label %left, label %right
left:
  %a = phi i32 [%id, %entry], [%tripled, %right]
  %incremented = add i32 %a, 1
  br label %right
right:
  %b = phi i32 [1, %entry], [%incremented, %left]
  %tripled = mul i32 %b, 3
  %repeat = icmp ult i32 %tripled, 100
  br i1 %repeat, label %left, label %done
done:
  %r = add i32 %tripled, 0
