; Only the functions that an exported function or a variable reaches are decoded and emitted, at every level.
; RUN: riptide -mcpu=gfx942 -O0 %s -o - | FileCheck %s --implicit-check-not=unused
; RUN: riptide -mcpu=gfx942 -O2 %s -o - | FileCheck %s --implicit-check-not=unused

@table = addrspace(4) constant ptr @in_table
@llvm.used = appending addrspace(1) global [1 x ptr] [ptr @in_llvm_used], section "llvm.metadata"
@alias = alias void (), ptr @aliased

; CHECK-DAG: {{^}}called:
define internal void @called() noinline {
  call void @called_by_callee()
  ret void
}

; CHECK-DAG: {{^}}called_by_callee:
define internal void @called_by_callee() noinline { ret void }

; CHECK-DAG: {{^}}stored:
define internal void @stored() { ret void }

; CHECK-DAG: {{^}}in_table:
define internal void @in_table() { ret void }

; CHECK-DAG: {{^}}in_llvm_used:
define internal void @in_llvm_used() { ret void }

; CHECK-DAG: {{^}}aliased:
define internal void @aliased() { ret void }

define internal void @unused_cycle() {
  call void @unused_callee()
  ret void
}

define private void @unused_callee() {
  call void @unused_cycle()
  ret void
}

; Decoding this body would be an error.
define internal void @unused_invalid() {
  %x = add i32 %undefined, 1
  ret void
}

; CHECK-DAG: {{^}}kernel:
define amdgpu_kernel void @kernel(ptr addrspace(1) %out) {
  call void @called()
  store i64 ptrtoint (ptr @stored to i64), ptr addrspace(1) %out
  ret void
}
