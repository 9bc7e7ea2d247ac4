  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  %shifted = shl i32 %n, %i
  %sum = add i32 %i, %shifted
  br i1 true, label %done, label %latch
latch:
  %next = add i32 %i, 1
  br label %loop
done:
  %r = xor i32 %sum, %x
