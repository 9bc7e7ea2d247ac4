@shared = internal addrspace(3) global [96 x i32] poison
@table = addrspace(4) constant [4 x i32] [i32 100, i32 200, i32 300, i32 400]

define hidden i32 @double(ptr addrspace(5) %p) noinline {
  %x = load i32, ptr addrspace(5) %p
  %y = shl i32 %x, 1
  ret i32 %y
}

define amdgpu_kernel void @k(ptr addrspace(1) inreg %data, i32 inreg %add) {
  %stack = alloca [4 x i32], addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = mul i32 %group, 96
  %index = add i32 %first, %id
  %element_ptr = getelementptr i32, ptr addrspace(1) %data, i32 %index
  %x = load i32, ptr addrspace(1) %element_ptr
  %lane_slot = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store i32 %x, ptr addrspace(3) %lane_slot
  call void @llvm.amdgcn.s.barrier()
  %mirror = sub i32 95, %id
  %other = getelementptr i32, ptr addrspace(3) @shared, i32 %mirror
  %y = load i32, ptr addrspace(3) %other
  %slot = and i32 %id, 3
  %local = getelementptr i32, ptr addrspace(5) %stack, i32 %slot
  store i32 %y, ptr addrspace(5) %local
  %z = call i32 @double(ptr addrspace(5) %local)
  %entry = getelementptr i32, ptr addrspace(4) @table, i32 %slot
  %t = load i32, ptr addrspace(4) %entry
  %sum = add i32 %z, %t
  %result = add i32 %sum, %add
  store i32 %result, ptr addrspace(1) %element_ptr
  ret void
}
