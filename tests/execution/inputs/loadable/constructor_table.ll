@llvm.global_ctors = appending global [3 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 65535, ptr @three, ptr null},
  {i32, ptr, ptr} {i32 10, ptr @two, ptr null}, {i32, ptr, ptr} {i32 9, ptr @one, ptr null}]
@digits = addrspace(1) global i32 0
