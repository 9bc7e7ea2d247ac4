; LLVM 14's syntax: typed pointers, old memory attributes and old intrinsic signatures.
target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p4:64:64-p5:32:32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

%node = type { i32, %node addrspace(1)*, [2 x float] }

@table = internal addrspace(4) constant [3 x i16] [i16 1, i16 -2, i16 3], align 2
@shared = internal addrspace(3) global [64 x i32] undef, align 4
@second = addrspace(1) global i16 addrspace(4)* getelementptr inbounds ([3 x i16], [3 x i16] addrspace(4)* @table, i64 0, i64 1)

define internal float @read_member(%node addrspace(5)* byval(%node) %copy) argmemonly nounwind readonly {
  %address = getelementptr inbounds %node, %node addrspace(5)* %copy, i32 0, i32 2, i32 1
  %value = load float, float addrspace(5)* %address, align 4
  ret float %value
}

define amdgpu_kernel void @walk(%node addrspace(1)* nocapture %list, float addrspace(1)* noalias %output) {
entry:
  %copy = alloca %node, align 8, addrspace(5)
  %copy.bytes = bitcast %node addrspace(5)* %copy to i8 addrspace(5)*
  call void @llvm.lifetime.start.p5i8(i64 24, i8 addrspace(5)* %copy.bytes)
  br label %loop

loop:
  %node = phi %node addrspace(1)* [ %list, %entry ], [ %next, %loop ]
  %node.bytes = bitcast %node addrspace(1)* %node to i8 addrspace(1)*
  call void @llvm.memcpy.p5i8.p1i8.i64(i8 addrspace(5)* align 8 %copy.bytes, i8 addrspace(1)* align 8 %node.bytes, i64 24, i1 false)
  %value = call float @read_member(%node addrspace(5)* byval(%node) %copy)
  %old = atomicrmw fadd float addrspace(1)* %output, float %value syncscope("agent") monotonic
  %count = atomicrmw add i32 addrspace(3)* getelementptr ([64 x i32], [64 x i32] addrspace(3)* @shared, i32 0, i32 5), i32 1 seq_cst
  %link = getelementptr %node, %node addrspace(1)* %node, i64 0, i32 1
  %next = load %node addrspace(1)*, %node addrspace(1)* addrspace(1)* %link, align 8, !invariant.load !0
  %is.last = icmp eq %node addrspace(1)* %next, null
  br i1 %is.last, label %exit, label %loop

exit:
  ret void
}

declare void @llvm.lifetime.start.p5i8(i64, i8 addrspace(5)*)
declare void @llvm.memcpy.p5i8.p1i8.i64(i8 addrspace(5)*, i8 addrspace(1)*, i64, i1)

!0 = !{}
