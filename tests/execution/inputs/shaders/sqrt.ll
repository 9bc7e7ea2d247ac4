target triple = "amdgcn-amd-amdhsa"

define float @root(i32 %bits) "denormal-fp-math-f32"="${mode},${mode}" {
  %normal = or i32 %bits, ${exponent_bit}
  %x = bitcast i32 %normal to float
  %r = call float @llvm.sqrt.f32(float %x)
  ret float %r
}
