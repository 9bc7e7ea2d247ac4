declare i32 @external(i32)

define void @assembly() {
  %x = call i32 asm sideeffect "; def $0", "=s"()
  %y = add i32 %x, 5
  call void asm sideeffect "; use $0", "v"(i32 %y)
  ret void
}

define void @call(i32 %x) {
  %y = add i32 %x, 5
  call i32 @external(i32 %y)
  ret void
}

define void @poison_address(i32 %x) {
  %y = add i32 %x, 5
  store volatile i32 %y, ptr addrspace(1) poison
  store volatile i32 0, ptr addrspace(1) poison
  ret void
}
