  br label %loop
loop:
  %constant = phi half [0xH0037, %entry], [0xH3C00, %latch]
  %h = call half @llvm.fabs(half %constant)
  %f = fpext half %h to float
  br i1 true, label %done, label %latch
latch:
  br label %loop
done:
  %r = bitcast float %f to i32
