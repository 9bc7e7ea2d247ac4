define amdgpu_vs void @s(<4 x float> inreg %input) {
entry:
  %limit = extractelement <4 x float> %input, i32 0
  br label %outer
outer:
  %row = phi float [ 0.0, %entry ], [ %next_row, %latch ]
  br label %inner
inner:
  %column = phi float [ %row, %outer ], [ %next_column, %inner ]
  %next_column = fadd float %column, 1.0
  %has_columns = fcmp olt float %next_column, %limit
  br i1 %has_columns, label %inner, label %latch
latch:
  %next_row = fmul float %next_column, 0.5
  %has_rows = fcmp olt float %next_row, %row
  br i1 %has_rows, label %outer, label %exit
exit:
  %output = insertelement <4 x float> %input, float %next_row, i32 0
  call void @llvm.r600.store.swizzle(<4 x float> %output, i32 60, i32 1)
  ret void
}
