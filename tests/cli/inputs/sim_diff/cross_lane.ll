define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = call i32 @llvm.amdgcn.readlane(i32 %id, i32 0)
  %lanes = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %destination = getelementptr i32, ptr addrspace(1) %out, i32 %first
  store i32 %lanes, ptr addrspace(1) %destination
  ret void
}
