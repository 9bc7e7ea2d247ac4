@shared = internal addrspace(3) global [96 x i32] poison
@count = internal addrspace(3) global i32 poison
@table = addrspace(4) constant [4 x i32] [i32 100, i32 200, i32 300, i32 400]

define internal i32 @double(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %id = call i32 @llvm.r600.read.tidig.x()
  %source = getelementptr i16, ptr addrspace(1) %in, i32 %id
  %short = load i16, ptr addrspace(1) %source
  %x = zext i16 %short to i32
  %lane_slot = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store i32 %x, ptr addrspace(3) %lane_slot
  store i32 0, ptr addrspace(3) @count
  call void @llvm.r600.group.barrier()
  %old = atomicrmw add ptr addrspace(3) @count, i32 %id monotonic
  call void @llvm.r600.group.barrier()
  %mirror = sub i32 95, %id
  %other = getelementptr i32, ptr addrspace(3) @shared, i32 %mirror
  %y = load i32, ptr addrspace(3) %other
  %z = call i32 @double(i32 %y)
  %slot = and i32 %id, 3
  %entry = getelementptr i32, ptr addrspace(4) @table, i32 %slot
  %t = load i32, ptr addrspace(4) %entry
  %total = load i32, ptr addrspace(3) @count
  %sum = add i32 %z, %t
  %all = add i32 %sum, %total
  %byte = trunc i32 %all to i8
  %destination = getelementptr i8, ptr addrspace(1) %out, i32 %id
  store i8 %byte, ptr addrspace(1) %destination
  ret void
}
