define i32 @f(i32 %a) {
  call void @llvm.amdgcn.s.barrier()
  %first = call i32 @llvm.amdgcn.readfirstlane(i32 %a)
  ret i32 %a
}
