@tile = addrspace(3) global [64 x float] poison

define amdgpu_kernel void @"sum of roots"(ptr addrspace(1) %data, i32 %count) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr float, ptr addrspace(3) @tile, i32 %lane
  br label %loop
loop:
  %index = phi i32 [ %lane, %entry ], [ %next, %loop ]
  %element_ptr = getelementptr float, ptr addrspace(1) %data, i32 %index
  %value = load float, ptr addrspace(1) %element_ptr
  %old = load volatile float, ptr addrspace(3) %slot
  %root = call float @llvm.sqrt.f32(float %value)
  %ratio = fdiv float %root, %old
  store float %ratio, ptr addrspace(3) %slot
  store float %ratio, ptr addrspace(1) %element_ptr
  %next = add i32 %index, 64
  %has_next = icmp ult i32 %next, %count
  br i1 %has_next, label %loop, label %done
done:
  ret void
}
