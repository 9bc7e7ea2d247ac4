define internal void @${name}() {
  %old = load i32, ptr addrspace(1) @digits
  %tens = mul i32 %old, 10
  %new = add i32 %tens, ${digit}
  store i32 %new, ptr addrspace(1) @digits
  ret void
}
