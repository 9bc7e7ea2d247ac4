  %f = uitofp i32 %id to float
  %p = fmul contract float %f, 3.0
  %a = fadd contract float %p, 1.0
  %b = fsub contract float %a, %p
  %c = fsub contract float %f, %p
  %d = fmul float %b, %c
  %e = fadd float %d, 0.5
  %r = bitcast float %e to i32
