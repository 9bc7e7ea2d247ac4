define ${linkage} i32 @increment(i32 %x) noinline {
  %sum = add i32 %x, 1
  ret i32 %sum
}

define hidden i32 @choose(i32 %x, i32 inreg %mode) noinline {
entry:
  %is_zero = icmp eq i32 %mode, 0
  br i1 %is_zero, label %exit, label %call
call:
  %called = tail call i32 @increment(i32 %x)
  br label %exit
exit:
  %result = phi i32 [ %called, %call ], [ 9, %entry ]
  ret i32 %result
}
