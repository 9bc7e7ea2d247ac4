; Returns two integers to the epilogue in s0 and s1, and a float in v0. Only %varying needs a readfirstlane.
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps { i32, i32, float } @main(i32 inreg %uniform, i32 %varying, float %color) {
  %swapped = call i32 @llvm.bswap.i32(i32 %varying)
  %next = add i32 %uniform, 1
  %a = insertvalue { i32, i32, float } poison, i32 %swapped, 0
  %b = insertvalue { i32, i32, float } %a, i32 %next, 1
  %c = insertvalue { i32, i32, float } %b, float %color, 2
  ret { i32, i32, float } %c
}
