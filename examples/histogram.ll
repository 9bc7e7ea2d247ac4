; ModuleID = 'histogram.cl'
source_filename = "histogram.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@histogram.counts = internal addrspace(3) global [16 x i32] undef, align 4

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @histogram(ptr addrspace(1) noalias noundef align 4 captures(none) %bins, ptr addrspace(1) noalias noundef readonly align 1 captures(none) %bytes, i32 noundef %count, i32 noundef %stride) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 !reqd_work_group_size !12 {
entry:
  tail call void @llvm.experimental.noalias.scope.decl(metadata !13)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !16)
  %0 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %cmp.i = icmp samesign ult i32 %0, 16
  br i1 %cmp.i, label %if.then.i, label %if.end.i

if.then.i:                                        ; preds = %entry
  %arrayidx.i = getelementptr inbounds nuw i32, ptr addrspace(3) @histogram.counts, i32 %0
  store i32 0, ptr addrspace(3) %arrayidx.i, align 4, !tbaa !4, !noalias !18
  br label %if.end.i

if.end.i:                                         ; preds = %if.then.i, %entry
  fence syncscope("workgroup") release, !noalias !18
  tail call void @llvm.amdgcn.s.barrier(), !noalias !18
  fence syncscope("workgroup") acquire, !noalias !18
  %1 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %mul.i = shl i32 %1, 7
  %add.i = add i32 %mul.i, %0
  %cmp1.i1 = icmp ult i32 %add.i, %count
  br i1 %cmp1.i1, label %for.body.i, label %for.cond.cleanup.i

for.cond.cleanup.i:                               ; preds = %for.body.i, %if.end.i
  fence syncscope("workgroup") release, !noalias !18
  tail call void @llvm.amdgcn.s.barrier(), !noalias !18
  fence syncscope("workgroup") acquire, !noalias !18
  br i1 %cmp.i, label %if.then9.i, label %__clang_ocl_kern_imp_histogram.exit

for.body.i:                                       ; preds = %if.end.i, %for.body.i
  %i.0.i2 = phi i32 [ %add6.i, %for.body.i ], [ %add.i, %if.end.i ]
  %idxprom2.i = zext i32 %i.0.i2 to i64
  %arrayidx3.i = getelementptr inbounds nuw i8, ptr addrspace(1) %bytes, i64 %idxprom2.i
  %2 = load i8, ptr addrspace(1) %arrayidx3.i, align 1, !tbaa !19, !alias.scope !16, !noalias !13, !amdgpu.noclobber !20
  %3 = lshr i8 %2, 4
  %4 = zext nneg i8 %3 to i32
  %arrayidx5.i = getelementptr inbounds nuw i32, ptr addrspace(3) @histogram.counts, i32 %4
  %5 = atomicrmw add ptr addrspace(3) %arrayidx5.i, i32 1 syncscope("workgroup") monotonic, align 4, !noalias !18, !amdgpu.no.fine.grained.memory !20, !amdgpu.no.remote.memory !20
  %add6.i = add i32 %i.0.i2, %stride
  %cmp1.i = icmp ult i32 %add6.i, %count
  br i1 %cmp1.i, label %for.body.i, label %for.cond.cleanup.i

if.then9.i:                                       ; preds = %for.cond.cleanup.i
  %arrayidx14.i = getelementptr inbounds nuw i32, ptr addrspace(3) @histogram.counts, i32 %0
  %idxprom10.i = zext nneg i32 %0 to i64
  %arrayidx11.i = getelementptr inbounds nuw i32, ptr addrspace(1) %bins, i64 %idxprom10.i
  %6 = load i32, ptr addrspace(3) %arrayidx14.i, align 4, !tbaa !4, !noalias !18
  %7 = atomicrmw add ptr addrspace(1) %arrayidx11.i, i32 %6 syncscope("agent") monotonic, align 4, !alias.scope !13, !noalias !16, !amdgpu.no.fine.grained.memory !20, !amdgpu.no.remote.memory !20
  br label %__clang_ocl_kern_imp_histogram.exit

__clang_ocl_kern_imp_histogram.exit:              ; preds = %for.cond.cleanup.i, %if.then9.i
  ret void
}

; Function Attrs: alwaysinline convergent nofree norecurse nounwind
define protected void @__clang_ocl_kern_imp_histogram(ptr addrspace(1) noalias noundef align 4 captures(none) %bins, ptr addrspace(1) noalias noundef readonly align 1 captures(none) %bytes, i32 noundef %count, i32 noundef %stride) local_unnamed_addr #1 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 !reqd_work_group_size !12 {
entry:
  %0 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %cmp = icmp samesign ult i32 %0, 16
  br i1 %cmp, label %if.then, label %if.end

if.then:                                          ; preds = %entry
  %arrayidx = getelementptr inbounds nuw i32, ptr addrspace(3) @histogram.counts, i32 %0
  store i32 0, ptr addrspace(3) %arrayidx, align 4, !tbaa !4
  br label %if.end

if.end:                                           ; preds = %if.then, %entry
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %1 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl i32 %1, 7
  %add = add i32 %mul, %0
  %cmp124 = icmp ult i32 %add, %count
  br i1 %cmp124, label %for.body, label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %for.body, %if.end
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %cmp, label %if.then9, label %if.end16

for.body:                                         ; preds = %if.end, %for.body
  %i.025 = phi i32 [ %add6, %for.body ], [ %add, %if.end ]
  %idxprom2 = zext i32 %i.025 to i64
  %arrayidx3 = getelementptr inbounds nuw i8, ptr addrspace(1) %bytes, i64 %idxprom2
  %2 = load i8, ptr addrspace(1) %arrayidx3, align 1, !tbaa !19
  %3 = lshr i8 %2, 4
  %4 = zext nneg i8 %3 to i32
  %arrayidx5 = getelementptr inbounds nuw i32, ptr addrspace(3) @histogram.counts, i32 %4
  %5 = atomicrmw add ptr addrspace(3) %arrayidx5, i32 1 syncscope("workgroup") monotonic, align 4, !amdgpu.no.fine.grained.memory !20, !amdgpu.no.remote.memory !20
  %add6 = add i32 %i.025, %stride
  %cmp1 = icmp ult i32 %add6, %count
  br i1 %cmp1, label %for.body, label %for.cond.cleanup

if.then9:                                         ; preds = %for.cond.cleanup
  %arrayidx14 = getelementptr inbounds nuw i32, ptr addrspace(3) @histogram.counts, i32 %0
  %idxprom10 = zext nneg i32 %0 to i64
  %arrayidx11 = getelementptr inbounds nuw i32, ptr addrspace(1) %bins, i64 %idxprom10
  %6 = load i32, ptr addrspace(3) %arrayidx14, align 4, !tbaa !4
  %7 = atomicrmw add ptr addrspace(1) %arrayidx11, i32 %6 syncscope("agent") monotonic, align 4, !amdgpu.no.fine.grained.memory !20, !amdgpu.no.remote.memory !20
  br label %if.end16

if.end16:                                         ; preds = %if.then9, %for.cond.cleanup
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #3

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #4

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="128,128" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { alwaysinline convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="128,128" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #4 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }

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
!8 = !{i32 1, i32 1, i32 0, i32 0}
!9 = !{!"none", !"none", !"none", !"none"}
!10 = !{!"uint*", !"uchar*", !"uint", !"uint"}
!11 = !{!"restrict", !"restrict const", !"", !""}
!12 = !{i32 128, i32 1, i32 1}
!13 = !{!14}
!14 = distinct !{!14, !15, !"__clang_ocl_kern_imp_histogram: %bins"}
!15 = distinct !{!15, !"__clang_ocl_kern_imp_histogram"}
!16 = !{!17}
!17 = distinct !{!17, !15, !"__clang_ocl_kern_imp_histogram: %bytes"}
!18 = !{!14, !17}
!19 = !{!6, !6, i64 0}
!20 = !{}
