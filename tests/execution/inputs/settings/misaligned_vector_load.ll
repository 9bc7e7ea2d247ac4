define amdgpu_cs <4 x float> @main(ptr addrspace(7) inreg %pointer) {
  %vector = load <4 x float>, ptr addrspace(7) %pointer, align 4
  ret <4 x float> %vector
}
