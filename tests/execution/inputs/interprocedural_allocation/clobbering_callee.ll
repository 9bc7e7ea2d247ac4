define ${linkage} i32 @clobber(i32 %x) #0 {
  call void asm sideeffect "${writes}", "${clobbers}"()
  %r = add i32 %x, 1
  ret i32 %r
}
attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
