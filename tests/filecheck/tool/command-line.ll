; LLVM IR is imported, and runs through the pipeline up to a pass.
; RUN: riptide-opt -mcpu=gfx900 %s | FileCheck %s --check-prefix=IMPORT
; IMPORT: target mtriple="amdgcn-amd-amdhsa-" mcpu="gfx900"
; IMPORT: function @increment stage=unordered-ssa {
; IMPORT: add %{{[0-9]+}}, 1 nsw

; RUN: riptide-opt -mcpu=gfx900 --stop-after=combine --passes=isel %s | FileCheck %s --check-prefix=ISEL
; ISEL: function @increment stage=machine {
; ISEL: = v_add_nc_u32

; The text keeps the target, and the pipeline continues from the stage of the text.
; RUN: riptide-opt -mcpu=gfx1100 -mattr=+wavefrontsize64 --stop-after=isel %s \
; RUN:   | riptide-opt --stop-after=all | FileCheck %s --check-prefix=RESUMED
; RESUMED: mcpu="gfx1100" mattr="+wavefrontsize64"
; RESUMED: ; function @increment stage=encoded
; RESUMED: v_add_nc_u32_e32 v0, 1, v0

; The compiler's dumps are valid input.
; RUN: riptide -mcpu=gfx900 -filetype=null --print-after=all %s 2>&1 | riptide-opt | FileCheck %s --check-prefix=DUMP
; DUMP: stage=unordered-ssa
; DUMP: stage=allocated
; DUMP: stage=legal-code

; RUN: riptide-opt --list-passes | FileCheck %s --check-prefix=LIST
; LIST: isel pre-isel -> machine

; RUN: riptide-opt -mcpu=gfx900 %s | not riptide-opt --passes=shrink 2>&1 | FileCheck %s --check-prefix=STAGE
; STAGE: <stdin>:3:1: the pass 'shrink' requires stage code, but @increment is at stage unordered-ssa
; RUN: not riptide-opt -mcpu=gfx900 --passes=legalize %s 2>&1 | FileCheck %s --check-prefix=TARGET
; TARGET: the pass 'legalize' does not apply to gfx900
; RUN: not riptide-opt --passes=gnv %s 2>&1 | FileCheck %s --check-prefix=NAME
; NAME: there is no pass 'gnv'
; RUN: not riptide-opt %t.missing 2>&1 | FileCheck %s --check-prefix=FILE
; FILE: cannot read '{{.*}}.missing'

define i32 @increment(i32 %x) {
  %sum = add nsw i32 %x, 1
  ret i32 %sum
}
