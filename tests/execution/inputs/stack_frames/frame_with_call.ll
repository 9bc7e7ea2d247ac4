define internal void @${name}(ptr %callback) noinline {
  %array = alloca [200 x i32], addrspace(5)
  store volatile i32 1, ptr addrspace(5) %array
  ${call}
  ret void
}
