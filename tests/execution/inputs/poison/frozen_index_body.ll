  %slot = alloca i32, addrspace(5)
  %minus_one = sub i32 4, %n
  %wrapped = add nuw i32 %minus_one, 3
  store i32 %wrapped, ptr addrspace(5) %slot
  %loaded = load i32, ptr addrspace(5) %slot
  %frozen = freeze i32 %loaded
  %is_small = icmp ult i32 %frozen, 64
  br i1 %is_small, label %read, label %join
read:
  %index = zext i32 %frozen to i64
  %pointer = getelementptr i32, ptr addrspace(1) %in, i64 %index
  %element = load i32, ptr addrspace(1) %pointer
  br label %join
join:
  %r = phi i32 [ %element, %read ], [ 0, %entry ]
