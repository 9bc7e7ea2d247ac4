declare hidden void @callee${callee_type} ${attributes}

define amdgpu_kernel void @k(${parameters}) ${attributes} {
  call void ${callee_type} @callee(ptr addrspace(1) %p4)
  ret void
}
