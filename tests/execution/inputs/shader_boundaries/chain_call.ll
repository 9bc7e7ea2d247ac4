declare amdgpu_cs_chain void @callee(i32 inreg, float)

define amdgpu_cs void @f(ptr addrspace(1) inreg %pointer, float %x) {
  ${body}
  call void (ptr, ${mask_type}, i32, float, i32, ...) @llvm.amdgcn.cs.chain(
      ptr @callee, ${mask_type} -1, i32 inreg 0, float %result, i32 0)
  unreachable
}
