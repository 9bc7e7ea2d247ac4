; The body defines the result %r from the lane's operands %x and %y, whose addresses are %px and %py.
${definitions}

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) ${attributes} {
start:
  %id = call i32 @llvm.r600.read.tidig.x()
  %px = getelementptr [2 x ${type}], ptr addrspace(1) %in, i32 %id, i32 0
  %py = getelementptr [2 x ${type}], ptr addrspace(1) %in, i32 %id, i32 1
  %x = load ${type}, ptr addrspace(1) %px
  %y = load ${type}, ptr addrspace(1) %py
  ${body}
  %destination = getelementptr ${type}, ptr addrspace(1) %out, i32 %id
  store ${type} %r, ptr addrspace(1) %destination
  ret void
}
