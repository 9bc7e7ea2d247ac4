define protected i32 @repeat(i32 %count, <14 x i32> inreg %vector) noinline "amdgpu-waves-per-eu"="8,8" {
  %is_done = icmp eq i32 %count, 0
  br i1 %is_done, label %done, label %repeat
repeat:
  %next = sub i32 %count, 1
  %result = musttail call i32 @repeat(i32 %next, <14 x i32> inreg %vector)
  ret i32 %result
done:
  %sum = call i32 @llvm.vector.reduce.add(<14 x i32> %vector)
  ret i32 %sum
}
