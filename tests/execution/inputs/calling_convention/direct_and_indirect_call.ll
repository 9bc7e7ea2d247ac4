declare hidden void @direct()

define void @f(ptr %callee, i32 %count) {
entry:
  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void %callee()
  call void @direct()
  %next = add i32 %index, 1
  %is_done = icmp eq i32 %next, %count
  br i1 %is_done, label %exit, label %loop
exit:
  ret void
}
