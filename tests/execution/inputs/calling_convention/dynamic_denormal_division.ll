define internal i32 @divide(i32 %a, i32 %b, i32 %c) noinline "denormal-fp-math-f32"="dynamic,dynamic" {
  %x = bitcast i32 %a to float
  %y = bitcast i32 %b to float
  %z = bitcast i32 %c to float
  %quotient = fdiv float %x, %y
  %half = fmul float %z, 0.5
  %p = bitcast float %quotient to i32
  %q = bitcast float %half to i32
  %sum = add i32 %p, %q
  ret i32 %sum
}
