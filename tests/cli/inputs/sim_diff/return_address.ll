define void @f(ptr %p) {
  %address = call ptr @llvm.returnaddress(i32 0)
  store ptr %address, ptr %p
  call void @llvm.amdgcn.endpgm()
  unreachable
}
