define amdgpu_ps float @main(float %x, float %y, i32 inreg %n) {
entry:
  br label %loop
loop:
  %a = phi float [%x, %entry], [%c, %loop]
  %b = phi float [%y, %entry], [%d, %loop]
  %i = phi i32 [0, %entry], [%j, %loop]
  %c = fmul float %a, 1000.0
  %d = fadd float %b, %b
  %j = add i32 %i, 1
  %repeat = icmp ult i32 %j, %n
  br i1 %repeat, label %loop, label %exit
exit:
  %sum = fadd float %c, %d
  ret float %sum
}
