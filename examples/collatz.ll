; ModuleID = 'collatz.cl'
source_filename = "collatz.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: write)
define protected amdgpu_kernel void @collatz(ptr addrspace(1) noundef writeonly align 4 captures(none) %steps) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 !reqd_work_group_size !12 {
entry:
  %0 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %mul.i = shl i32 %0, 6
  %1 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %add.i = add i32 %mul.i, %1
  %cmp.not.i1 = icmp eq i32 %add.i, 0
  br i1 %cmp.not.i1, label %__clang_ocl_kern_imp_collatz.exit, label %for.body.i.preheader

for.body.i.preheader:                             ; preds = %entry
  %add1.i = add i32 %add.i, 1
  %conv.i = zext i32 %add1.i to i64
  br label %for.body.i

for.body.i:                                       ; preds = %for.body.i.preheader, %cond.end.i
  %n.0.i3 = phi i64 [ %cond.i, %cond.end.i ], [ %conv.i, %for.body.i.preheader ]
  %count.0.i2 = phi i32 [ %inc.i, %cond.end.i ], [ 0, %for.body.i.preheader ]
  %rem.i = and i64 %n.0.i3, 1
  %tobool.not.i = icmp eq i64 %rem.i, 0
  br i1 %tobool.not.i, label %cond.false.i, label %cond.true.i

cond.true.i:                                      ; preds = %for.body.i
  %mul3.i = mul i64 %n.0.i3, 3
  %add4.i = add i64 %mul3.i, 1
  br label %cond.end.i

cond.false.i:                                     ; preds = %for.body.i
  %div10.i = lshr exact i64 %n.0.i3, 1
  br label %cond.end.i

cond.end.i:                                       ; preds = %cond.false.i, %cond.true.i
  %cond.i = phi i64 [ %add4.i, %cond.true.i ], [ %div10.i, %cond.false.i ]
  %inc.i = add i32 %count.0.i2, 1
  %cmp.not.i = icmp eq i64 %cond.i, 1
  br i1 %cmp.not.i, label %__clang_ocl_kern_imp_collatz.exit, label %for.body.i

__clang_ocl_kern_imp_collatz.exit:                ; preds = %cond.end.i, %entry
  %count.0.i.lcssa = phi i32 [ 0, %entry ], [ %inc.i, %cond.end.i ]
  %idxprom.i = zext i32 %add.i to i64
  %arrayidx.i = getelementptr inbounds nuw i32, ptr addrspace(1) %steps, i64 %idxprom.i
  store i32 %count.0.i.lcssa, ptr addrspace(1) %arrayidx.i, align 4, !tbaa !4
  ret void
}

; Function Attrs: alwaysinline nofree norecurse nosync nounwind memory(argmem: write)
define protected void @__clang_ocl_kern_imp_collatz(ptr addrspace(1) noundef writeonly align 4 captures(none) %steps) local_unnamed_addr #1 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 !reqd_work_group_size !12 {
entry:
  %0 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl i32 %0, 6
  %1 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %add = add i32 %mul, %1
  %cmp.not11 = icmp eq i32 %add, 0
  br i1 %cmp.not11, label %for.cond.cleanup, label %for.body.preheader

for.body.preheader:                               ; preds = %entry
  %add1 = add i32 %add, 1
  %conv = zext i32 %add1 to i64
  br label %for.body

for.cond.cleanup:                                 ; preds = %cond.end, %entry
  %count.0.lcssa = phi i32 [ 0, %entry ], [ %inc, %cond.end ]
  %idxprom = zext i32 %add to i64
  %arrayidx = getelementptr inbounds nuw i32, ptr addrspace(1) %steps, i64 %idxprom
  store i32 %count.0.lcssa, ptr addrspace(1) %arrayidx, align 4, !tbaa !4
  ret void

for.body:                                         ; preds = %for.body.preheader, %cond.end
  %n.013 = phi i64 [ %cond, %cond.end ], [ %conv, %for.body.preheader ]
  %count.012 = phi i32 [ %inc, %cond.end ], [ 0, %for.body.preheader ]
  %rem = and i64 %n.013, 1
  %tobool.not = icmp eq i64 %rem, 0
  br i1 %tobool.not, label %cond.false, label %cond.true

cond.true:                                        ; preds = %for.body
  %mul3 = mul i64 %n.013, 3
  %add4 = add i64 %mul3, 1
  br label %cond.end

cond.false:                                       ; preds = %for.body
  %div10 = lshr exact i64 %n.013, 1
  br label %cond.end

cond.end:                                         ; preds = %cond.false, %cond.true
  %cond = phi i64 [ %add4, %cond.true ], [ %div10, %cond.false ]
  %inc = add i32 %count.012, 1
  %cmp.not = icmp eq i64 %cond, 1
  br i1 %cmp.not, label %for.cond.cleanup, label %for.body
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: write) "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { alwaysinline nofree norecurse nosync nounwind memory(argmem: write) "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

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
!8 = !{i32 1}
!9 = !{!"none"}
!10 = !{!"uint*"}
!11 = !{!""}
!12 = !{i32 64, i32 1, i32 1}
