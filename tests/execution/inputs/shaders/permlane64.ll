define amdgpu_cs i64 @main(i64 inreg %x) {
  %r = call i64 @llvm.amdgcn.permlane64.i64(i64 %x)
  ret i64 %r
}
