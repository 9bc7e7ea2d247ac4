define amdgpu_kernel void @joins(ptr addrspace(1) %out, i1 %flag) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br i1 %flag, label %test, label %join
test:
  %low = icmp ult i32 %id, 5
  br i1 %low, label %then, label %join
then:
  store volatile i32 1, ptr addrspace(1) %out
  br label %join
join:
  %predecessor = phi i32 [1, %entry], [2, %test], [3, %then]
  %is_third = icmp eq i32 %predecessor, 3
  br i1 %is_third, label %repeat, label %end
repeat:
  store volatile i32 2, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

define amdgpu_kernel void @loop_exit(ptr addrspace(1) %table) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %iteration = phi i32 [0, %entry], [%next, %loop]
  %next = add i32 %iteration, 1
  %has_next = icmp ult i32 %next, %id
  br i1 %has_next, label %loop, label %after
after:
  %element_ptr = getelementptr ptr, ptr addrspace(1) %table, i32 %iteration
  %callee = load ptr, ptr addrspace(1) %element_ptr
  call void %callee()
  ret void
}
