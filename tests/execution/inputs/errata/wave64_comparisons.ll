define amdgpu_cs i32 @f(i32 inreg %a, i32 inreg %b, i32 inreg %c, i32 inreg %d, i32 %x) {
  %p = icmp slt i32 %x, %a
  %q = icmp ne i32 %x, %c
  %sum = call {i32, i1} @llvm.uadd.with.overflow.i32(i32 %x, i32 %d)
  %carry = extractvalue {i32, i1} %sum, 1
  %y = select i1 %p, i32 %x, i32 3
  %z = select i1 %q, i32 %y, i32 5
  %both = xor i1 %p, %q
  %all = xor i1 %both, %carry
  %r = select i1 %all, i32 %z, i32 7
  ret i32 %r
}
