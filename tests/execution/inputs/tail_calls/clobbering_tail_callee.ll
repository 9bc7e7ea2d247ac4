define internal i32 @clobber(i32 %x) noinline {
  call void asm sideeffect "v_mov_b32 v40, 0", "~{v40}"()
  ret i32 %x
}

define hidden i32 @forward(i32 %x) noinline {
  %result = tail call i32 @clobber(i32 %x)
  ret i32 %result
}
