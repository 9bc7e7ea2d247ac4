define i32 @consume(i32 %first, ...) noinline {
  %list = alloca ptr, addrspace(5)
  call void @llvm.va_start.p5(ptr addrspace(5) %list)
  %second = va_arg ptr addrspace(5) %list, i32
  %sum = add i32 %first, %second
  ret i32 %sum
}

define i32 @forward(i32 %first, ...) noinline {
  %sum = musttail call i32 (i32, ...) @consume(i32 %first, ...)
  ret i32 %sum
}
