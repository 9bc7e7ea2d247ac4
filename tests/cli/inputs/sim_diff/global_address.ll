@v = addrspace(1) global i32 0

define {ptr addrspace(1), i32, i32, i32} @f() {
  ret {ptr addrspace(1), i32, i32, i32} {ptr addrspace(1) @v, i32 1, i32 2, i32 3}
}
