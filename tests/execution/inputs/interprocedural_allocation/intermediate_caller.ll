define ${linkage} i32 @middle(i32 %x) "amdgpu-num-vgpr"="48" {
  %y = call i32 @clobber(i32 %x)
  %z = call i32 @clobber(i32 %y)
  %r = mul i32 %x, %z
  ret i32 %r
}
