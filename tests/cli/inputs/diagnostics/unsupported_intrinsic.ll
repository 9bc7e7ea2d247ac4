define i32 @f(i32 %x) !dbg !3 {
  %r = call i32 @llvm.amdgcn.prng.b32(i32 %x), !dbg !4
  ret i32 %r
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "noise.hip", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 12, column: 3, scope: !3)
