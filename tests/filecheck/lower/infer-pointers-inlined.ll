; The facts about a kernel's arguments reach the operations of an inlined callee, including both sides of a copy.
; RUN: riptide -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 --print-after=infer-pointers -filetype=null %s 2>&1 | FileCheck %s
; RUN: riptide -mtriple=r600 -mcpu=cypress --print-after=infer-pointers -filetype=null %s 2>&1 | FileCheck %s

define internal void @copy_and_count(ptr addrspace(1) %to, ptr addrspace(1) %from) alwaysinline {
  call void @llvm.memcpy.p1.p1.i32(ptr addrspace(1) %to, ptr addrspace(1) %from, i32 8, i1 false)
  %counter = getelementptr i32, ptr addrspace(1) %to, i32 2
  %old = atomicrmw add ptr addrspace(1) %counter, i32 1 monotonic
  ret void
}

; CHECK-LABEL: function @kernel
; CHECK: memory_copy {{.*}} space=global object=0x2 from={space=global object=0x3 invariant}
; CHECK: atomic_rmw {{.*}} space=global bytes=4 align=4 object=0x2 operation=add
define amdgpu_kernel void @kernel(ptr addrspace(1) noalias %to, ptr addrspace(1) noalias readonly %from) {
  call void @copy_and_count(ptr addrspace(1) %to, ptr addrspace(1) %from)
  ret void
}
