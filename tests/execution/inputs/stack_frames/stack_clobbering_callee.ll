define internal i32 @clobber_stack([40 x i32] %unused, i32 %last) {
  %lane_ptr = alloca [64 x i32], addrspace(5)
  call void @llvm.memset.p5.i32(ptr addrspace(5) %lane_ptr, i8 -1, i32 256, i1 true)
  ret i32 %last
}
