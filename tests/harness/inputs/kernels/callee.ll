; The body is that of a called function, and returns the result. It can use the lane index %id and the buffer
; %data (CALLEE_DWORDS), whose first elements receive the results.
${definitions}

define internal ${type} @f(i32 %id, ptr addrspace(1) %data) ${attributes} {
  ${body}
}

define amdgpu_kernel void @k(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %result = call ${type} @f(i32 %id, ptr addrspace(1) %data)
  %destination = getelementptr ${type}, ptr addrspace(1) %data, i32 %id
  store ${type} %result, ptr addrspace(1) %destination
  ret void
}
