; Returns the work-item id + 100 * (work-group id + work-group size from the dispatch packet + work-group count).
define internal i32 @f(i32 %x) alwaysinline {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %size_address = getelementptr i8, ptr addrspace(4) %packet, i64 4
  %narrow_size = load i16, ptr addrspace(4) %size_address
  %size = zext i16 %narrow_size to i32
  %implicit = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %group_count = load i32, ptr addrspace(4) %implicit
  %partial = add i32 %group, %size
  %sum = add i32 %partial, %group_count
  %scaled = mul i32 %sum, 100
  %result = add i32 %scaled, %id
  ret i32 %result
}
