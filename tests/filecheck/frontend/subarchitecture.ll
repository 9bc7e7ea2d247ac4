; A triple of LLVM 23 names the processor. The object uses the spelling that every runtime knows.
; RUN: riptide %s -o - -filetype=asm | FileCheck %s --check-prefix=DEFAULT
; RUN: riptide -mcpu=gfx950 %s -o - -filetype=asm | FileCheck %s --check-prefix=MEMBER
; RUN: riptide -mtriple=amdgpu9.50-amd-amdhsa %s -o - -filetype=asm | FileCheck %s --check-prefix=MEMBER
; RUN: not riptide -mcpu=gfx1100 %s -o %t 2>&1 | FileCheck %s --check-prefix=OTHER
target triple = "amdgpu9.4-amd-amdhsa"

; DEFAULT: .amdgcn_target "amdgcn-amd-amdhsa--gfx9-4-generic"
; MEMBER:  .amdgcn_target "amdgcn-amd-amdhsa--gfx950"
; OTHER:   the processor gfx1100 does not belong to the architecture 'amdgpu9.4' of the triple
define amdgpu_kernel void @k() {
  ret void
}
