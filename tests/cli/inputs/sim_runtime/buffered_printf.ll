define amdgpu_kernel void @k(ptr addrspace(1) %results) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %argument = getelementptr i8, ptr addrspace(4) %hidden, i64 72
  %buffer = load ptr addrspace(1), ptr addrspace(4) %argument
  %offset = atomicrmw add ptr addrspace(1) %buffer, i32 ${size} monotonic
  %record = getelementptr [8 x i8], ptr addrspace(1) %buffer, i32 1, i32 %offset
  store <${size} x i8> <${record}>, ptr addrspace(1) %record, align 4
  ret void
}
!llvm.printf.fmts = !{!0}
!0 = !{!"${format}"}
