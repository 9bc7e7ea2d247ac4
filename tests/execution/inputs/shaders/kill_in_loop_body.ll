  %texel = ${sample}
  %red = extractelement <4 x float> %texel, i32 0
  br label %loop
loop:
  %count = phi float [ %red, %entry ], [ %r, %loop ]
  %r = fadd float %count, 0.25
  %is_live = fcmp ole float %v, %r
  call void @llvm.amdgcn.${intrinsic}(i1 %is_live)
  %repeat = fcmp olt float %r, 1.0
  br i1 %repeat, label %loop, label %done
done:
