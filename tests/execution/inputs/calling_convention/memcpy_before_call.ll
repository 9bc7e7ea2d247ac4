declare hidden void @consume()
@source = external hidden addrspace(4) constant [64 x i32]

define void @copy(ptr %destination) "amdgpu-waves-per-eu"="10,10" {
  call void @llvm.memcpy.p0.p4.i64(ptr %destination, ptr addrspace(4) align 4 @source, i64 256, i1 false)
  call void @consume()
  ret void
}
