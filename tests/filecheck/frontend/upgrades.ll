; Old atomic intrinsics and attributes select the same instructions as their replacements.
; RUN: riptide -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a %s -o - -filetype=asm | FileCheck %s

; CHECK-LABEL: global_addition:
; CHECK:       global_atomic_add_f32
define void @global_addition(ptr addrspace(1) %p, float %x) {
  %old = call float @llvm.amdgcn.global.atomic.fadd.f32.p1.f32(ptr addrspace(1) %p, float %x)
  ret void
}

; The pointer of the old intrinsic is never private, so no branch tests for that.
; CHECK-LABEL: flat_addition:
; CHECK-NOT:   src_private_base
; CHECK:       flat_atomic_add_f64
define void @flat_addition(ptr %p, double %x) {
  %old = call double @llvm.amdgcn.flat.atomic.fadd.f64.p0.f64(ptr %p, double %x)
  ret void
}

; The ordering 2 is monotonic, and 0 means seq_cst.
; CHECK-LABEL: increment_and_decrement:
; CHECK:       global_atomic_inc
; CHECK-NOT:   buffer_wbinvl1
; CHECK:       global_atomic_dec
; CHECK:       buffer_wbinvl1
define void @increment_and_decrement(ptr addrspace(1) %p, i32 %x) {
  %first = call i32 @llvm.amdgcn.atomic.inc.i32.p1(ptr addrspace(1) %p, i32 %x, i32 2, i32 0, i1 false)
  %second = call i32 @llvm.amdgcn.atomic.dec.i32.p1(ptr addrspace(1) %p, i32 %x, i32 0, i32 0, i1 false)
  ret void
}

; Elements of type i16 are bfloats, which this processor adds in f32.
; CHECK-LABEL: bfloat_addition:
; CHECK:       v_{{(pk_)?}}add_f32
; CHECK:       ds_cmpst_rtn_b32
define <2 x i16> @bfloat_addition(ptr addrspace(3) %p, <2 x i16> %x) {
  %old = call <2 x i16> @llvm.amdgcn.ds.fadd.v2bf16(ptr addrspace(3) %p, <2 x i16> %x)
  ret <2 x i16> %old
}

; CHECK-LABEL: old_attachment_name:
; CHECK:       global_atomic_add_f32
define void @old_attachment_name(ptr addrspace(1) %p, float %x) {
  %old = atomicrmw fadd ptr addrspace(1) %p, float %x monotonic, !amdgpu.no.fine.grained.memory !0,
                                                                 !amdgpu.ignore.denormal.mode !0
  ret void
}

; CHECK-LABEL: unsafe_atomics_attribute:
; CHECK:       global_atomic_add_f32
define void @unsafe_atomics_attribute(ptr addrspace(1) %p, float %x) "amdgpu-unsafe-fp-atomics"="true" {
  %old = atomicrmw fadd ptr addrspace(1) %p, float %x monotonic, !amdgpu.no.fine.grained.memory !0
  ret void
}

; The default mode also applies to f32.
; CHECK-LABEL: .amdhsa_kernel default_denormal_string
; CHECK:       .amdhsa_float_denorm_mode_32 1
; CHECK-NEXT:  .amdhsa_float_denorm_mode_16_64 1
define amdgpu_kernel void @default_denormal_string() "denormal-fp-math"="preserve-sign,ieee" {
  ret void
}

; CHECK-LABEL: .amdhsa_kernel environment_takes_precedence
; CHECK:       .amdhsa_float_denorm_mode_32 0
; CHECK-NEXT:  .amdhsa_float_denorm_mode_16_64 3
define amdgpu_kernel void @environment_takes_precedence() denormal_fpenv(float: preservesign)
    "denormal-fp-math"="preserve-sign" {
  ret void
}

; The old name of the module flag selects the version.
; CHECK: amdhsa.version:
; CHECK-NEXT: - 1
; CHECK-NEXT: - 1
!llvm.module.flags = !{!1}
!0 = !{}
!1 = !{i32 1, !"amdgpu_code_object_version", i32 400}
