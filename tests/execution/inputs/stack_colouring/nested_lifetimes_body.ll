; The lifetime of %a contains the disjoint lifetimes of %b and %c.
  %a = alloca [${element_count} x i32], addrspace(5)
  %b = alloca [${element_count} x i32], addrspace(5)
  %c = alloca [${element_count} x i32], addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %a)
  %a.pointer = getelementptr i32, ptr addrspace(5) %a, i32 %id
  store i32 %x, ptr addrspace(5) %a.pointer
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %b)
  %b.pointer = getelementptr i32, ptr addrspace(5) %b, i32 %id
  store i32 %id, ptr addrspace(5) %b.pointer
  %b.value = load i32, ptr addrspace(5) %b.pointer
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %b)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %c)
  %c.pointer = getelementptr i32, ptr addrspace(5) %c, i32 %id
  store i32 %n, ptr addrspace(5) %c.pointer
  %c.value = load i32, ptr addrspace(5) %c.pointer
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %c)
  %a.value = load i32, ptr addrspace(5) %a.pointer
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %a)
  %t = sub i32 %a.value, %b.value
  %r = mul i32 %t, %c.value
