define void @clobber() noinline {
  %array = alloca [8 x i32], addrspace(5)
  store volatile <8 x i32> splat (i32 999), ptr addrspace(5) %array, align 4
  ret void
}
