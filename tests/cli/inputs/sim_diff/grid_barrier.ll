define i32 @f() {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr i8, ptr addrspace(4) %hidden, i32 88
  %barrier = load ptr addrspace(1), ptr addrspace(4) %field
  %groups = getelementptr i8, ptr addrspace(1) %barrier, i32 40
  %count = load i32, ptr addrspace(1) %groups
  ret i32 %count
}
