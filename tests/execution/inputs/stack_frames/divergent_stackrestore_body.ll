  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %latch ]
  %total = phi i32 [ 0, %entry ], [ %r, %latch ]
  %saved = call ptr addrspace(5) @llvm.stacksave.p5()
  %array = alloca i32, i32 %n, addrspace(5)
  store volatile i32 %x, ptr addrspace(5) %array
  %mixed = xor i32 %index, %id
  %is_odd = trunc i32 %mixed to i1
  br i1 %is_odd, label %odd, label %even
odd:
  call void @clobber()
  %odd.value = load volatile i32, ptr addrspace(5) %array
  call void @llvm.stackrestore.p5(ptr addrspace(5) %saved)
  call void @clobber()
  br label %latch
even:
  call void @clobber()
  %even.value = load volatile i32, ptr addrspace(5) %array
  call void @llvm.stackrestore.p5(ptr addrspace(5) %saved)
  call void @clobber()
  br label %latch
latch:
  %value = phi i32 [ %odd.value, %odd ], [ %even.value, %even ]
  %r = add i32 %total, %value
  %next = add i32 %index, 1
  %is_done = icmp eq i32 %next, 50
  br i1 %is_done, label %exit, label %loop
exit:
