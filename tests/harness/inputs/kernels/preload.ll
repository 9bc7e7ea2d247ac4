; The kernel arguments are preloaded where the processor supports it. The body stores its result to %destination.
; It can use the lane index %id and the lane's element %x of PRELOAD_DWORDS.
${definitions}

define amdgpu_kernel void @k(ptr addrspace(1) inreg %out, ptr addrspace(1) inreg %in) ${attributes} {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %source = getelementptr ${type}, ptr addrspace(1) %in, i32 %id
  %x = load ${type}, ptr addrspace(1) %source
  %destination = getelementptr ${type}, ptr addrspace(1) %out, i32 %id
  ${body}
  ret void
}
