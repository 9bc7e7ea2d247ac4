define amdgpu_kernel void @f(<4 x i32> %buffer, <8 x i32> %image) {
  %r = ${load}
  call void asm sideeffect "", "v"(<4 x half> %r)
  ret void
}
