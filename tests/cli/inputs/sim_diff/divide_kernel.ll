define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp slt i32 %id, %n
  br i1 %inside, label %body, label %end
body:
  %source = getelementptr float, ptr addrspace(1) %in, i32 %id
  %x = load float, ptr addrspace(1) %source
  %y = fdiv float %x, 3.0
  %destination = getelementptr float, ptr addrspace(1) %out, i32 %id
  store float %y, ptr addrspace(1) %destination
  br label %end
end:
  ret void
}
