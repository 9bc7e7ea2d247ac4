; An operation that cannot be lowered is reported with its function and location, even in a unit without line tables.
; RUN: not riptide -mtriple=amdgcn -mcpu=tahiti -filetype=null %s 2>&1 | FileCheck %s --check-prefix=FLAT
; RUN: not riptide -mtriple=amdgcn -mcpu=gfx900 -filetype=null %s 2>&1 | FileCheck %s --check-prefix=MISALIGNED
; RUN: not riptide -mtriple=r600 -mcpu=cypress -filetype=null %s 2>&1 | FileCheck %s --check-prefix=MISALIGNED

; FLAT: in function @update {{.*}} an access through a flat pointer (at update.hip:3:5)
; MISALIGNED: in function @update {{.*}} a misaligned atomic operation (at update.hip:4:7)
define amdgpu_kernel void @update(ptr addrspace(1) %table) !dbg !3 {
  %counter = load ptr, ptr addrspace(1) %table
  store i32 0, ptr %counter, !dbg !4
  %old = atomicrmw add ptr %counter, i32 1 monotonic, align 2, !dbg !5
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: NoDebug)
!1 = !DIFile(filename: "update.hip", directory: "/source")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "update", file: !1, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 3, column: 5, scope: !3)
!5 = !DILocation(line: 4, column: 7, scope: !3)
