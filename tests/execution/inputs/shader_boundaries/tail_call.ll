declare float @callee(float)

define float @f(ptr addrspace(1) inreg %pointer, float %x) {
  ${body}
  %value = tail call float @callee(float %result)
  ret float %value
}
