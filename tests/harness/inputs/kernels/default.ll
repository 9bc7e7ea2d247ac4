; The body defines the result %r. It can use the lane index %id, the buffer %in (INPUT_DWORDS), the lane's element
; %x of that buffer and its address %source, and the uniform value %n, which is 5.
target triple = "amdgcn-amd-amdhsa"

${definitions}

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) ${attributes} {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %source = getelementptr ${type}, ptr addrspace(1) %in, i32 %id
  %x = load ${type}, ptr addrspace(1) %source
  ${body}
  %destination = getelementptr ${type}, ptr addrspace(1) %out, i32 %id
  store ${type} %r, ptr addrspace(1) %destination
  ret void
}
