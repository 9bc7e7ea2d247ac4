  %start = mul i32 %id, 3
  br label %loop
loop:
  %r = phi i32 [ %start, %entry ], [ %next, %latch ]
  switch i32 %r, label %exit [ ${cases} ]
${blocks}latch:
  %step = phi i32 ${steps}
  %next = add i32 %r, %step
  br label %loop
exit:
