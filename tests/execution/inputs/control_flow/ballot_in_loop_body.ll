  %iteration = and i32 %id, 3
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  %is_selected = icmp eq i32 %i, %iteration
  br i1 %is_selected, label %selected, label %latch
selected:
  %lanes = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %first = call i32 @llvm.amdgcn.readfirstlane(i32 %i)
  br i1 true, label %done, label %latch
latch:
  %next = add i32 %i, 1
  br label %loop
done:
  %r = add i32 %lanes, %first
