; A byref kernel argument is in the kernarg segment, whatever address space its pointer has.
; RUN: riptide -mcpu=gfx942 %s -o - | FileCheck %s --implicit-check-not=ds_read
; RUN: sed 's/^; ESCAPE://' %s | not riptide -mcpu=gfx942 -o %t 2>&1 | FileCheck %s --check-prefix=ERROR

; CHECK: s_load_dword
; ERROR: a byref kernel argument in address space 3
define amdgpu_kernel void @load_argument(ptr addrspace(1) %out, ptr addrspace(3) byref(i32) %argument) {
  %value = load i32, ptr addrspace(3) %argument
  store i32 %value, ptr addrspace(1) %out
; ESCAPE: store volatile ptr addrspace(3) %argument, ptr addrspace(1) %out
  ret void
}
