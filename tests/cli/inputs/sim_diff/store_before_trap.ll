define void @f(ptr addrspace(1) %p) {
  store volatile i32 77, ptr addrspace(1) %p
  call void @llvm.trap()
  unreachable
}
