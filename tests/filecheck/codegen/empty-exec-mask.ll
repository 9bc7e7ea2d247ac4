; Instructions whose effect exec does not mask are skipped when no lane is active.
; RUN: riptide -mtriple=amdgcn-amd-amdpal -mcpu=gfx1010 --verify %s -o - | FileCheck %s

; CHECK-LABEL: {{^}}gws_in_short_branch:
; CHECK:      s_cbranch_execz [[JOIN:.L[A-Za-z0-9_]+]]
; CHECK:      ds_gws_sema_v
; CHECK:      [[JOIN]]:
define amdgpu_cs void @gws_in_short_branch(ptr addrspace(1) inreg %out, i32 %id) {
  %is_first = icmp eq i32 %id, 0
  br i1 %is_first, label %signal, label %join
signal:
  call void @llvm.amdgcn.ds.gws.sema.v(i32 0)
  br label %join
join:
  store volatile i32 1, ptr addrspace(1) %out
  ret void
}

; Only helper lanes may get past the early exit. Leaving WQM then clears exec, and the loop's VALU comparison would
; never set VCC.
; CHECK-LABEL: {{^}}loop_after_leaving_wqm:
; CHECK:      s_mov_b32 [[LIVE:s[0-9]+]], exec_lo
; CHECK:      s_wqm_b32 exec_lo, exec_lo
; CHECK:      s_and_b32 exec_lo, exec_lo, [[LIVE]]
; CHECK-NEXT: s_cbranch_execz [[EXIT:.L[A-Za-z0-9_]+]]
; CHECK:      s_cbranch_vcc
; CHECK:      [[EXIT]]:
define amdgpu_ps void @loop_after_leaving_wqm(ptr addrspace(1) inreg %out, float inreg %limit, float %x) {
  %exits_early = fcmp olt float %x, 0.0
  br i1 %exits_early, label %exit, label %preheader
preheader:
  %square = fmul float %x, %x
  %in_quads = call float @llvm.amdgcn.wqm.f32(float %square)
  br label %loop
loop:
  %counter = phi float [ 0.0, %preheader ], [ %next, %loop ]
  store volatile float %in_quads, ptr addrspace(1) %out
  %next = fadd float %counter, 1.0
  %is_done = fcmp oge float %next, %limit
  br i1 %is_done, label %exit, label %loop
exit:
  ret void
}
