@handle = internal addrspace(1) constant [2 x i64] zeroinitializer, section ".amdgpu.kernel.runtime.handle"

define internal amdgpu_kernel void @child() !associated !{ptr addrspace(1) @handle} {
  ret void
}

define internal amdgpu_kernel void @other() {
  ret void
}
