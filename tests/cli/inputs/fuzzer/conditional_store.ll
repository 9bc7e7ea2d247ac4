@lds = internal addrspace(3) global [64 x i8] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %array = alloca [4 x i32], align 4, addrspace(5)
  %lane_ptr = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %odd = trunc i32 %id to i1
  br i1 %odd, label %then, label %end
then:
  ${body}
  store i32 %x, ptr addrspace(1) %lane_ptr, align 4
  br label %end
end:
  ret void
}
