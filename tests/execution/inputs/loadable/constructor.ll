define internal void @${name}() {
  %old = load i32, ptr addrspace(1) @digits
  %shifted = mul i32 %old, 10
  %new = add i32 %shifted, ${digit}
  store i32 %new, ptr addrspace(1) @digits
  ret void
}
