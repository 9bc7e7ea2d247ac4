define internal i32 @f(i32 %a) noinline {
  call void asm sideeffect "s_nop 0", ""()
  ret i32 %a
}

define i32 @caller(i32 %a) {
  %r = call i32 @f(i32 %a)
  ret i32 %r
}
