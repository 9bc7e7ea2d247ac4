; ModuleID = 'matmul.cl'
source_filename = "matmul.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@matmul.tileA = internal unnamed_addr addrspace(3) global [8 x [8 x float]] undef, align 4
@matmul.tileB = internal unnamed_addr addrspace(3) global [8 x [8 x float]] undef, align 4

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @matmul(ptr addrspace(1) noalias noundef writeonly align 4 captures(none) %c, ptr addrspace(1) noalias noundef readonly align 4 captures(none) %a, ptr addrspace(1) noalias noundef readonly align 4 captures(none) %b, i32 noundef %side) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 !reqd_work_group_size !12 {
entry:
  tail call void @llvm.experimental.noalias.scope.decl(metadata !13)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !16)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !18)
  %0 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %1 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %2 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %mul.i = shl i32 %2, 3
  %add.i = add i32 %mul.i, %0
  %cmp.i3.not = icmp eq i32 %side, 0
  br i1 %cmp.i3.not, label %__clang_ocl_kern_imp_matmul.exit, label %for.body.i.lr.ph

for.body.i.lr.ph:                                 ; preds = %entry
  %3 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %mul1.i = shl i32 %3, 3
  %add2.i = add i32 %mul1.i, %1
  %mul3.i = mul i32 %side, %add2.i
  %add4.i = add i32 %mul3.i, %0
  %arrayidx7.i = getelementptr inbounds nuw [8 x float], ptr addrspace(3) @matmul.tileA, i32 %1
  %arrayidx9.i = getelementptr inbounds nuw float, ptr addrspace(3) %arrayidx7.i, i32 %0
  %arrayidx16.i = getelementptr inbounds nuw [8 x float], ptr addrspace(3) @matmul.tileB, i32 %1
  %arrayidx18.i = getelementptr inbounds nuw float, ptr addrspace(3) %arrayidx16.i, i32 %0
  %invariant.gep = getelementptr inbounds nuw float, ptr addrspace(3) @matmul.tileB, i32 %0
  %arrayidx26.i.1 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx7.i, i32 4
  %gep.1 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 32
  %arrayidx26.i.2 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx7.i, i32 8
  %gep.2 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 64
  %arrayidx26.i.3 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx7.i, i32 12
  %gep.3 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 96
  %arrayidx26.i.4 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx7.i, i32 16
  %gep.4 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 128
  %arrayidx26.i.5 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx7.i, i32 20
  %gep.5 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 160
  %arrayidx26.i.6 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx7.i, i32 24
  %gep.6 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 192
  %arrayidx26.i.7 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx7.i, i32 28
  %gep.7 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 224
  br label %for.body.i

for.body.i:                                       ; preds = %for.body.i.lr.ph, %for.body.i
  %start.0.i5 = phi i32 [ 0, %for.body.i.lr.ph ], [ %add33.i, %for.body.i ]
  %sum.0.i4 = phi float [ 0.000000e+00, %for.body.i.lr.ph ], [ %29, %for.body.i ]
  %add5.i = add i32 %add4.i, %start.0.i5
  %idxprom.i = zext i32 %add5.i to i64
  %arrayidx.i = getelementptr inbounds nuw float, ptr addrspace(1) %a, i64 %idxprom.i
  %4 = load float, ptr addrspace(1) %arrayidx.i, align 4, !tbaa !20, !alias.scope !16, !noalias !22, !amdgpu.noclobber !23
  store float %4, ptr addrspace(3) %arrayidx9.i, align 4, !tbaa !20, !noalias !24
  %add10.i = add i32 %start.0.i5, %1
  %mul11.i = mul i32 %add10.i, %side
  %add12.i = add i32 %mul11.i, %add.i
  %idxprom13.i = zext i32 %add12.i to i64
  %arrayidx14.i = getelementptr inbounds nuw float, ptr addrspace(1) %b, i64 %idxprom13.i
  %5 = load float, ptr addrspace(1) %arrayidx14.i, align 4, !tbaa !20, !alias.scope !18, !noalias !25, !amdgpu.noclobber !23
  store float %5, ptr addrspace(3) %arrayidx18.i, align 4, !tbaa !20, !noalias !24
  fence syncscope("workgroup") release, !noalias !24
  tail call void @llvm.amdgcn.s.barrier(), !noalias !24
  fence syncscope("workgroup") acquire, !noalias !24
  %6 = load float, ptr addrspace(3) %arrayidx7.i, align 4, !tbaa !20, !noalias !24
  %7 = load float, ptr addrspace(3) %invariant.gep, align 4, !tbaa !20, !noalias !24
  %8 = tail call float @llvm.fmuladd.f32(float %6, float %7, float %sum.0.i4)
  %9 = load float, ptr addrspace(3) %arrayidx26.i.1, align 4, !tbaa !20, !noalias !24
  %10 = load float, ptr addrspace(3) %gep.1, align 4, !tbaa !20, !noalias !24
  %11 = tail call float @llvm.fmuladd.f32(float %9, float %10, float %8)
  %12 = load float, ptr addrspace(3) %arrayidx26.i.2, align 4, !tbaa !20, !noalias !24
  %13 = load float, ptr addrspace(3) %gep.2, align 4, !tbaa !20, !noalias !24
  %14 = tail call float @llvm.fmuladd.f32(float %12, float %13, float %11)
  %15 = load float, ptr addrspace(3) %arrayidx26.i.3, align 4, !tbaa !20, !noalias !24
  %16 = load float, ptr addrspace(3) %gep.3, align 4, !tbaa !20, !noalias !24
  %17 = tail call float @llvm.fmuladd.f32(float %15, float %16, float %14)
  %18 = load float, ptr addrspace(3) %arrayidx26.i.4, align 4, !tbaa !20, !noalias !24
  %19 = load float, ptr addrspace(3) %gep.4, align 4, !tbaa !20, !noalias !24
  %20 = tail call float @llvm.fmuladd.f32(float %18, float %19, float %17)
  %21 = load float, ptr addrspace(3) %arrayidx26.i.5, align 4, !tbaa !20, !noalias !24
  %22 = load float, ptr addrspace(3) %gep.5, align 4, !tbaa !20, !noalias !24
  %23 = tail call float @llvm.fmuladd.f32(float %21, float %22, float %20)
  %24 = load float, ptr addrspace(3) %arrayidx26.i.6, align 4, !tbaa !20, !noalias !24
  %25 = load float, ptr addrspace(3) %gep.6, align 4, !tbaa !20, !noalias !24
  %26 = tail call float @llvm.fmuladd.f32(float %24, float %25, float %23)
  %27 = load float, ptr addrspace(3) %arrayidx26.i.7, align 4, !tbaa !20, !noalias !24
  %28 = load float, ptr addrspace(3) %gep.7, align 4, !tbaa !20, !noalias !24
  %29 = tail call float @llvm.fmuladd.f32(float %27, float %28, float %26)
  fence syncscope("workgroup") release, !noalias !24
  tail call void @llvm.amdgcn.s.barrier(), !noalias !24
  fence syncscope("workgroup") acquire, !noalias !24
  %add33.i = add i32 %start.0.i5, 8
  %cmp.i = icmp ult i32 %add33.i, %side
  br i1 %cmp.i, label %for.body.i, label %__clang_ocl_kern_imp_matmul.exit

__clang_ocl_kern_imp_matmul.exit:                 ; preds = %for.body.i, %entry
  %mul35.i.pre-phi = phi i32 [ 0, %entry ], [ %mul3.i, %for.body.i ]
  %sum.0.i.lcssa = phi float [ 0.000000e+00, %entry ], [ %29, %for.body.i ]
  %add36.i = add i32 %mul35.i.pre-phi, %add.i
  %idxprom37.i = zext i32 %add36.i to i64
  %arrayidx38.i = getelementptr inbounds nuw float, ptr addrspace(1) %c, i64 %idxprom37.i
  store float %sum.0.i.lcssa, ptr addrspace(1) %arrayidx38.i, align 4, !tbaa !20, !alias.scope !13, !noalias !26
  ret void
}

; Function Attrs: alwaysinline convergent nofree norecurse nounwind
define protected void @__clang_ocl_kern_imp_matmul(ptr addrspace(1) noalias noundef writeonly align 4 captures(none) %c, ptr addrspace(1) noalias noundef readonly align 4 captures(none) %a, ptr addrspace(1) noalias noundef readonly align 4 captures(none) %b, i32 noundef %side) local_unnamed_addr #1 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 !reqd_work_group_size !12 {
entry:
  %0 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %1 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %2 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl i32 %2, 3
  %add = add i32 %mul, %0
  %cmp61.not = icmp eq i32 %side, 0
  br i1 %cmp61.not, label %for.cond.cleanup, label %for.body.lr.ph

for.body.lr.ph:                                   ; preds = %entry
  %3 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %mul1 = shl i32 %3, 3
  %add2 = add i32 %mul1, %1
  %mul3 = mul i32 %side, %add2
  %add4 = add i32 %mul3, %0
  %arrayidx7 = getelementptr inbounds nuw [8 x float], ptr addrspace(3) @matmul.tileA, i32 %1
  %arrayidx9 = getelementptr inbounds nuw float, ptr addrspace(3) %arrayidx7, i32 %0
  %arrayidx16 = getelementptr inbounds nuw [8 x float], ptr addrspace(3) @matmul.tileB, i32 %1
  %arrayidx18 = getelementptr inbounds nuw float, ptr addrspace(3) %arrayidx16, i32 %0
  %invariant.gep = getelementptr inbounds nuw float, ptr addrspace(3) @matmul.tileB, i32 %0
  %arrayidx26.1 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx7, i32 4
  %gep.1 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 32
  %arrayidx26.2 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx7, i32 8
  %gep.2 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 64
  %arrayidx26.3 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx7, i32 12
  %gep.3 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 96
  %arrayidx26.4 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx7, i32 16
  %gep.4 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 128
  %arrayidx26.5 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx7, i32 20
  %gep.5 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 160
  %arrayidx26.6 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx7, i32 24
  %gep.6 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 192
  %arrayidx26.7 = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx7, i32 28
  %gep.7 = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 224
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body, %entry
  %mul35.pre-phi = phi i32 [ 0, %entry ], [ %mul3, %for.body ]
  %sum.0.lcssa = phi float [ 0.000000e+00, %entry ], [ %29, %for.body ]
  %add36 = add i32 %mul35.pre-phi, %add
  %idxprom37 = zext i32 %add36 to i64
  %arrayidx38 = getelementptr inbounds nuw float, ptr addrspace(1) %c, i64 %idxprom37
  store float %sum.0.lcssa, ptr addrspace(1) %arrayidx38, align 4, !tbaa !20
  ret void

for.body:                                         ; preds = %for.body.lr.ph, %for.body
  %start.063 = phi i32 [ 0, %for.body.lr.ph ], [ %add33, %for.body ]
  %sum.062 = phi float [ 0.000000e+00, %for.body.lr.ph ], [ %29, %for.body ]
  %add5 = add i32 %add4, %start.063
  %idxprom = zext i32 %add5 to i64
  %arrayidx = getelementptr inbounds nuw float, ptr addrspace(1) %a, i64 %idxprom
  %4 = load float, ptr addrspace(1) %arrayidx, align 4, !tbaa !20
  store float %4, ptr addrspace(3) %arrayidx9, align 4, !tbaa !20
  %add10 = add i32 %start.063, %1
  %mul11 = mul i32 %add10, %side
  %add12 = add i32 %mul11, %add
  %idxprom13 = zext i32 %add12 to i64
  %arrayidx14 = getelementptr inbounds nuw float, ptr addrspace(1) %b, i64 %idxprom13
  %5 = load float, ptr addrspace(1) %arrayidx14, align 4, !tbaa !20
  store float %5, ptr addrspace(3) %arrayidx18, align 4, !tbaa !20
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %6 = load float, ptr addrspace(3) %arrayidx7, align 4, !tbaa !20
  %7 = load float, ptr addrspace(3) %invariant.gep, align 4, !tbaa !20
  %8 = tail call float @llvm.fmuladd.f32(float %6, float %7, float %sum.062)
  %9 = load float, ptr addrspace(3) %arrayidx26.1, align 4, !tbaa !20
  %10 = load float, ptr addrspace(3) %gep.1, align 4, !tbaa !20
  %11 = tail call float @llvm.fmuladd.f32(float %9, float %10, float %8)
  %12 = load float, ptr addrspace(3) %arrayidx26.2, align 4, !tbaa !20
  %13 = load float, ptr addrspace(3) %gep.2, align 4, !tbaa !20
  %14 = tail call float @llvm.fmuladd.f32(float %12, float %13, float %11)
  %15 = load float, ptr addrspace(3) %arrayidx26.3, align 4, !tbaa !20
  %16 = load float, ptr addrspace(3) %gep.3, align 4, !tbaa !20
  %17 = tail call float @llvm.fmuladd.f32(float %15, float %16, float %14)
  %18 = load float, ptr addrspace(3) %arrayidx26.4, align 4, !tbaa !20
  %19 = load float, ptr addrspace(3) %gep.4, align 4, !tbaa !20
  %20 = tail call float @llvm.fmuladd.f32(float %18, float %19, float %17)
  %21 = load float, ptr addrspace(3) %arrayidx26.5, align 4, !tbaa !20
  %22 = load float, ptr addrspace(3) %gep.5, align 4, !tbaa !20
  %23 = tail call float @llvm.fmuladd.f32(float %21, float %22, float %20)
  %24 = load float, ptr addrspace(3) %arrayidx26.6, align 4, !tbaa !20
  %25 = load float, ptr addrspace(3) %gep.6, align 4, !tbaa !20
  %26 = tail call float @llvm.fmuladd.f32(float %24, float %25, float %23)
  %27 = load float, ptr addrspace(3) %arrayidx26.7, align 4, !tbaa !20
  %28 = load float, ptr addrspace(3) %gep.7, align 4, !tbaa !20
  %29 = tail call float @llvm.fmuladd.f32(float %27, float %28, float %26)
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %add33 = add i32 %start.063, 8
  %cmp = icmp ult i32 %add33, %side
  br i1 %cmp, label %for.body, label %for.cond.cleanup
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #3

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #4

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #5

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { alwaysinline convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #5 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }

!llvm.module.flags = !{!0, !1, !2}
!opencl.ocl.version = !{!3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{i32 2, i32 0}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = !{i32 1, i32 1, i32 1, i32 0}
!9 = !{!"none", !"none", !"none", !"none"}
!10 = !{!"float*", !"float*", !"float*", !"uint"}
!11 = !{!"restrict", !"restrict const", !"restrict const", !""}
!12 = !{i32 8, i32 8, i32 1}
!13 = !{!14}
!14 = distinct !{!14, !15, !"__clang_ocl_kern_imp_matmul: %c"}
!15 = distinct !{!15, !"__clang_ocl_kern_imp_matmul"}
!16 = !{!17}
!17 = distinct !{!17, !15, !"__clang_ocl_kern_imp_matmul: %a"}
!18 = !{!19}
!19 = distinct !{!19, !15, !"__clang_ocl_kern_imp_matmul: %b"}
!20 = !{!21, !21, i64 0}
!21 = !{!"float", !6, i64 0}
!22 = !{!14, !19}
!23 = !{}
!24 = !{!14, !17, !19}
!25 = !{!14, !17}
!26 = !{!17, !19}
