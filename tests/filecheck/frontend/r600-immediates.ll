; The error for an out-of-range immediate numbers the arguments from 1, as on GCN.
; RUN: not riptide -mtriple=r600 -mcpu=cypress %s -o %t 2>&1 | FileCheck %s

; CHECK: argument 3 of the intrinsic llvm.r600.store.swizzle is 7, which must be a constant from 0 to 2
define amdgpu_vs void @invalid_export_type(<4 x float> inreg %data) {
  call void @llvm.r600.store.swizzle(<4 x float> %data, i32 60, i32 7)
  ret void
}
