define amdgpu_cs i32 @main(ptr addrspace(6) inreg %table, i32 inreg %index) {
  %element_ptr = getelementptr i32, ptr addrspace(6) %table, i32 %index
  %r = load i32, ptr addrspace(6) %element_ptr
  ret i32 %r
}
