  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %s0 = phi i32 [1, %entry], [%s300, %loop]
  ${steps}
  %next = add i32 %i, 1
  %has_next = icmp ult i32 %next, %n
  br i1 %has_next, label %loop, label %done
done:
  %r = add i32 %s300, 1
