; Operands that no front end emits often, but that the instructions can take after a conversion.
; RUN: riptide -mtriple=amdgcn-amd-amdpal -mcpu=gfx1200 -O0 --verify %s -o - | FileCheck %s

; The scalar offset cannot be a constant on gfx12.
; CHECK-LABEL: undefined_scalar_offset:
; CHECK: buffer_store_format_x {{.*}}, null
define amdgpu_ps void @undefined_scalar_offset(<4 x i32> inreg %buffer, float %data, i32 %offset) {
  call void @llvm.amdgcn.raw.buffer.store.format(float %data, <4 x i32> %buffer, i32 %offset, i32 undef, i32 0)
  ret void
}

; CHECK-LABEL: short_image_descriptor:
; CHECK: image_load {{.*}} r128
define amdgpu_ps float @short_image_descriptor(<4 x i32> inreg %image, i32 %x) {
  %texel = call float @llvm.amdgcn.image.load.1d(i32 1, i32 %x, <4 x i32> %image, i32 0, i32 0)
  ret float %texel
}

; CHECK-LABEL: swap_vector:
; CHECK: buffer_atomic_swap_b32
define amdgpu_ps void @swap_vector(<4 x i32> inreg %buffer, <2 x half> %data) {
  call <2 x half> @llvm.amdgcn.raw.buffer.atomic.swap(<2 x half> %data, <4 x i32> %buffer, i32 0, i32 0, i32 0)
  ret void
}

; A bfloat is tested as the high half of a float.
; CHECK-LABEL: class_of_bfloat:
; CHECK: v_lshlrev_b32{{(_e32)?}} [[WIDE:v[0-9]+]], 16, v0
; CHECK: v_cmp_class_f32{{.*}} [[WIDE]],
define i1 @class_of_bfloat(bfloat %x, i32 %mask) {
  %result = call i1 @llvm.amdgcn.class(bfloat %x, i32 %mask)
  ret i1 %result
}
