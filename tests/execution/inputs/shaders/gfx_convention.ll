define amdgpu_gfx i32 @stack_arguments(i1 zeroext %selector, <28 x i32> inreg %vector, i32 %other) {
  %last = extractelement <28 x i32> %vector, i32 27
  %r = select i1 %selector, i32 %last, i32 %other
  ret i32 %r
}

define amdgpu_gfx <48 x i32> @long(i32 %x) {
  %r = insertelement <48 x i32> splat (i32 3), i32 %x, i32 41
  ret <48 x i32> %r
}

define amdgpu_gfx i64 @flat(ptr inreg %p, i64 inreg %x, i64 inreg %y) {
  %r = atomicrmw add ptr %p, i64 %y monotonic
  ret i64 %r
}
