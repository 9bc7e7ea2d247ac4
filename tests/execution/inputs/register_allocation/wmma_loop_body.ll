  ${loads}
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  ${phis}
  ${steps}
  %next = add i32 %i, 1
  %repeat = icmp ult i32 %next, %n
  br i1 %repeat, label %loop, label %done
done:
  %r = add i32 %x, 0
  ${stores}
