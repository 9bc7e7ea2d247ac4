; One use of most constructs that a SourceModule records, for the oracle and as a seed of mutations.
target triple = "amdgcn-amd-amdhsa"

%pair = type { i32, <2 x half> }
%only.in.body = type <{ i8, %pair }>

@bytes = private addrspace(4) constant [4 x i8] c"a\00\22b", section "strings", align 4
@0 = weak hidden addrspace(1) externally_initialized global %pair { i32 -1, <2 x half> <half 0xH3C00, half undef> }
@wide = addrspace(1) global i128 18446744073709551616
@address = addrspace(1) global ptr addrspacecast (ptr addrspace(1) getelementptr inbounds (%pair, ptr addrspace(1) @0, i64 0, i32 1) to ptr)
@other.name = alias i128, ptr addrspace(1) @wide

declare range(i32 0, 16) i32 @external(ptr nonnull dereferenceable(8), i8 signext, ...) memory(argmem: read)

define amdgpu_kernel void @memory(ptr addrspace(1) noalias %buffer, ptr addrspace(4) byref(%pair) align 4 %pair) #0 !dbg !4 {
  %local = alloca %only.in.body, i32 2, align 4, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x(), !range !10, !dbg !6
  %element = getelementptr nusw nuw [4 x i32], ptr addrspace(1) %buffer, i32 %id, i64 1
  %value = load atomic volatile i32, ptr addrspace(1) %element syncscope("workgroup") acquire, align 4, !alias.scope !11
  %result = cmpxchg weak ptr addrspace(1) %buffer, i32 %value, i32 7 acq_rel monotonic, align 4, !dbg !7
  %previous = extractvalue { i32, i1 } %result, 0
  %old = atomicrmw uinc_wrap ptr addrspace(1) %buffer, i32 %previous syncscope("agent") release, align 8
  fence syncscope("wavefront") seq_cst
  store i32 %old, ptr addrspace(5) %local, align 1, !noalias !11
  call void @llvm.assume(i1 true) [ "align"(ptr addrspace(1) %buffer, i64 16) ]
  ret void
}

define fastcc <4 x float> @arithmetic(i32 inreg %count, <4 x float> %vector, ptr %pointer) {
entry:
  switch i32 %count, label %loop [
    i32 0, label %exit
    i32 -5, label %exit
  ]

loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi nnan <4 x float> [ %vector, %entry ], [ %shuffled, %loop ]
  %narrow = trunc nuw i32 %index to i8
  %call = tail call i32 (ptr, i8, ...) @external(ptr %pointer, i8 signext %narrow, double 1.000000e-01) nounwind
  %half = lshr exact i32 %call, 1
  %odd = or disjoint i32 %half, 1
  %copy = call i32 asm sideeffect "v_mov_b32 $0, $1", "=v,v,~{vcc}"(i32 %odd)
  %converted = uitofp nneg i32 %copy to float
  %inserted = insertelement <4 x float> splat (float 2.500000e+00), float %converted, i32 %index
  %product = fmul arcp contract <4 x float> %sum, %inserted
  %is.less = fcmp fast ult <4 x float> %product, zeroinitializer
  %selected = select <4 x i1> %is.less, <4 x float> %product, <4 x float> %sum
  %shuffled = shufflevector <4 x float> %selected, <4 x float> poison, <4 x i32> <i32 3, i32 poison, i32 0, i32 1>
  %next = add nsw i32 %index, 1
  %is.done = icmp samesign uge i32 %next, %count
  br i1 %is.done, label %exit, label %loop, !llvm.loop !14

exit:
  %result = phi <4 x float> [ %vector, %entry ], [ %vector, %entry ], [ %shuffled, %loop ]
  ret <4 x float> %result
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.assume(i1)

attributes #0 = { nounwind "amdgpu-flat-work-group-size"="1,64" "denormal-fp-math-f32"="preserve-sign,ieee" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "kernel.c", directory: "/source")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = distinct !DISubprogram(name: "memory", file: !1, line: 10, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{})
!6 = !DILocation(line: 11, column: 3, scope: !4)
!7 = !DILocation(line: 2, column: 9, scope: !8, inlinedAt: !6)
!8 = distinct !DILexicalBlock(scope: !9, file: !1, line: 2)
!9 = distinct !DISubprogram(name: "inlined", file: !1, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!10 = !{i32 0, i32 64}
!11 = !{!12}
!12 = distinct !{!12, !13, !"scope"}
!13 = distinct !{!13}
!14 = distinct !{!14, !{!"llvm.loop.mustprogress"}}
