define i32 @f(i32 %x) {
  %y = call i32 @llvm.amdgcn.permlane64(i32 %x)
  ret i32 %y
}
