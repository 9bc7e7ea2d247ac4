define internal void @f() alwaysinline !dbg !4 {
  call void @llvm.amdgcn.s.sleep(i32 1), !dbg !DILocation(line: 11, scope: !4)
  ret void
}

define amdgpu_kernel void @k() !dbg !3 {
  call void @f(), !dbg !DILocation(line: 2, scope: !3)
  call void @llvm.amdgcn.s.sleep(i32 2), !dbg !DILocation(line: 3, scope: !3)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "f", file: !1, line: 10, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{})
