; Both lifetimes start together, but %b is first used after the lifetime of %a ends.
  %a = alloca [${element_count} x i32], addrspace(5)
  %b = alloca [${element_count} x i32], addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %a)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %b)
  %a.pointer = getelementptr i32, ptr addrspace(5) %a, i32 %id
  store i32 %x, ptr addrspace(5) %a.pointer
  %a.value = load volatile i32, ptr addrspace(5) %a.pointer
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %a)
  %b.pointer = getelementptr i32, ptr addrspace(5) %b, i32 %id
  store i32 %id, ptr addrspace(5) %b.pointer
  %b.value = load volatile i32, ptr addrspace(5) %b.pointer
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %b)
  %r = sub i32 %a.value, %b.value
