@v0 = protected addrspace(1) global i32 0
@internal_array = internal addrspace(1) global [4 x i32] zeroinitializer
declare void @external_function()
define internal void @callee(i32 %i) noinline {
  %p = getelementptr i32, ptr addrspace(1) @internal_array, i32 %i
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) @v0
  ret void
}
define amdgpu_kernel void @caller(i32 %i) {
  call void @callee(i32 %i)
  call void @external_function()
  ret void
}
