entry:
  %row = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %base = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(
      ptr addrspace(1) %row, i16 0, i64 256, i32 822243328)
  %lane_ptr = getelementptr i32, ptr addrspace(7) %base, i32 32
  %key = and i32 %id, 3
  switch i32 %key, label %join [i32 0, label %case0 i32 1, label %case1 i32 2, label %case2]
  ${cases}
join:
  %r = phi i32 [7, %entry], [%v0, %case0], [%v1, %case1], [%v2, %case2]
  ret i32 %r
