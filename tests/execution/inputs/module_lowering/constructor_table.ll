@digits = internal addrspace(1) global i32 0
@llvm.global_ctors = appending global [2 x {i32, ptr, ptr}] [
    {i32, ptr, ptr} {i32 65535, ptr @one, ptr null}, {i32, ptr, ptr} {i32 7, ptr @two, ptr null}]
