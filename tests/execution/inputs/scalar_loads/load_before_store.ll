@flag = internal addrspace(3) global i32 poison

define amdgpu_kernel void @k(ptr addrspace(1) %data) {
  ${before_load}
  %value = load i32, ptr addrspace(1) %data
  store volatile i32 %value, ptr addrspace(3) @flag
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %is_producer = icmp eq i32 %id, 64
  br i1 %is_producer, label %produce, label %exit
produce:
  store i32 1, ptr addrspace(1) %data
  ${after_store}
  br label %exit
exit:
  ret void
}
