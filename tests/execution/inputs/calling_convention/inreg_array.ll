define i32 @inreg_array([4 x i32] inreg %first, i32 inreg %x) {
  %y = extractvalue [4 x i32] %first, 1
  %r = sub i32 %x, %y
  ret i32 %r
}
