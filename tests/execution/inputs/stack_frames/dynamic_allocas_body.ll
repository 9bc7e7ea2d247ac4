  %count = add i32 %id, 1
  %first = alloca i32, i32 %count, align 64, addrspace(5)
  %last = getelementptr i32, ptr addrspace(5) %first, i32 %id
  store volatile i32 %count, ptr addrspace(5) %last
  %saved_stack = call ptr addrspace(5) @llvm.stacksave.p5()
  %second = alloca i32, i32 %count, addrspace(5)
  store volatile i32 7, ptr addrspace(5) %second
  %x = call i32 @clobber_stack([40 x i32] zeroinitializer, i32 100)
  %y = load volatile i32, ptr addrspace(5) %second
  call void @llvm.stackrestore.p5(ptr addrspace(5) %saved_stack)
  %z = load volatile i32, ptr addrspace(5) %last
  %address = ptrtoint ptr addrspace(5) %first to i32
  %misaligned = and i32 %address, 63
  %a = add i32 %x, %y
  %b = add i32 %z, %misaligned
  %r = add i32 %a, %b
  ret i32 %r
