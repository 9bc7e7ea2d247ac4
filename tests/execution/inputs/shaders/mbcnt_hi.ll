define amdgpu_vs float @main() {
  %upper = call i32 @llvm.amdgcn.mbcnt.hi(i32 ${mask}, i32 0)
  %r = bitcast i32 %upper to float
  ret float %r
}
