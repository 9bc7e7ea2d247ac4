define amdgpu_ps float @f(ptr addrspace(1) inreg %pointer, float %x) {
  ${body}
  ret float %result
}
