; Exchanges %x with the opposite lane through LDS, with a barrier in a nested call.
@slots = internal addrspace(3) global [64 x i32] poison

define internal void @synchronize() alwaysinline convergent {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

define internal i32 @f(i32 %x) alwaysinline convergent {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @slots, i32 %id
  store i32 %x, ptr addrspace(3) %own
  call void @synchronize()
  %opposite_id = sub i32 63, %id
  %opposite = getelementptr i32, ptr addrspace(3) @slots, i32 %opposite_id
  %result = load i32, ptr addrspace(3) %opposite
  ret i32 %result
}
