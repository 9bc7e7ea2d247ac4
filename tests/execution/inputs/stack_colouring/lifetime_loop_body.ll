  ${allocas}
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  %sum0 = phi i32 [0, %entry], [%sum${object_count}, %latch]
  ${statements}
  br label %latch
latch:
  %next = add i32 %i, 1
  %repeat = icmp ult i32 %next, 2
  br i1 %repeat, label %loop, label %exit
exit:
  %r = add i32 %sum${object_count}, 0
