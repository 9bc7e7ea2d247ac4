define amdgpu_cs i32 @f(ptr addrspace(2) inreg %counter, i32 %x) {
  %old = call i32 @llvm.amdgcn.ds.ordered.swap(ptr addrspace(2) %counter, i32 %x, i32 0, i32 0, i1 false,
                                               i32 16777216, i1 true, i1 false)
  ret i32 %old
}
