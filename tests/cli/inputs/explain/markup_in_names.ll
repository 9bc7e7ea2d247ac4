define amdgpu_kernel void @"${markup}"(ptr addrspace(1) %"${markup}") !dbg !3 {
  store i32 1, ptr addrspace(1) %"${markup}", !dbg !DILocation(line: 1, scope: !3)
  ret void, !dbg !DILocation(line: 1, scope: !4)
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "<img>.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(file: !1, line: 2, type: !DISubroutineType(types: !{}), unit: !0,
    spFlags: DISPFlagDefinition)
!4 = !DILexicalBlockFile(scope: !3, file: !5, discriminator: 0)
!5 = !DIFile(filename: "pipe", directory: "")
