define half @f(float %a, float %b) {
  %product = fmul float %a, %b
  %result = fptrunc float %product to half
  ret half %result
}
