define internal i32 @sum(i32 %fixed, ...) {
  %list = alloca ptr, addrspace(5)
  call void @llvm.va_start.p5(ptr addrspace(5) %list)
  %byte = va_arg ptr addrspace(5) %list, i8
  %long = va_arg ptr addrspace(5) %list, i64
  %c = va_arg ptr addrspace(5) %list, i32
  %a = zext i8 %byte to i32
  %high = lshr i64 %long, 32
  %b = trunc i64 %high to i32
  %x = add i32 %fixed, %a
  %y = add i32 %b, %c
  %r = add i32 %x, %y
  ret i32 %r
}
