; Returns %x + 7.
define internal i32 @add_arguments(...) alwaysinline {
  %slot = alloca ptr, addrspace(5)
  %list = addrspacecast ptr addrspace(5) %slot to ptr
  call void @llvm.va_start(ptr %list)
  %a = va_arg ptr %list, i32
  %b = va_arg ptr %list, i32
  %sum = add i32 %a, %b
  ret i32 %sum
}

define internal i32 @f(i32 %x) alwaysinline {
  %result = call i32 (...) @add_arguments(i32 %x, i32 7)
  ret i32 %result
}
