; gfx90a has no export instruction, so a pixel shader whose lanes are all killed ends without a null export.
; RUN: riptide -mtriple=amdgcn-amd-amdpal -mcpu=gfx90a --verify %s -o - | FileCheck %s --implicit-check-not='exp null'

; CHECK: s_endpgm
define amdgpu_ps void @kill(float %x) {
  %is_live = fcmp ogt float %x, 0.0
  call void @llvm.amdgcn.kill(i1 %is_live)
  ret void
}
