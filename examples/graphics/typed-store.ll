; Stores a colour as four normalised bytes, through a divergent descriptor. The format 56 is gfx10's
; encoding of 8_8_8_8_UNORM; it is 10 before gfx10 and 42 from gfx11.
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_cs void @main(<4 x i32> %descriptor, i32 %index, <4 x float> %color) {
  call void @llvm.amdgcn.struct.tbuffer.store.v4f32(<4 x float> %color, <4 x i32> %descriptor, i32 %index, i32 8, i32 0, i32 56, i32 0)
  ret void
}
