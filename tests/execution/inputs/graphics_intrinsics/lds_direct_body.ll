  %slot = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store i32 %x, ptr addrspace(3) %slot
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %odd = trunc i32 %id to i1
  br i1 %odd, label %load, label %join
load:
  %element5 = call i32 @llvm.amdgcn.lds.direct.load.i32(i32 u0x20014)
  br label %join
join:
  %r = phi i32 [ %element5, %load ], [ %x, %entry ]
  store i32 %r, ptr addrspace(1) %destination
