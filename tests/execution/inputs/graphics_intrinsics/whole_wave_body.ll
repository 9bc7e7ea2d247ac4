  %odd = trunc i32 %id to i1
  br i1 %odd, label %sum, label %join
sum:
  %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 7)
  %opaque = call i32 asm sideeffect "", "=v,0"(i32 %all)
  %biased = add i32 %opaque, 100
  %adjacent = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %biased, i32 177, i32 15, i32 15, i1 false)
  %both = add i32 %all, %adjacent
  %total = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %both)
  br label %join
join:
  %r = phi i32 [ %total, %sum ], [ %x, %entry ]
  store i32 %r, ptr addrspace(1) %destination
