@counter = addrspace(1) global i32 0

define i8 @small(i8 %a, i16 signext %b) {
  %c = trunc i16 %b to i8
  %r = add i8 %a, %c
  ret i8 %r
}

define i32 @stack_arguments([33 x i32] %a, ptr addrspace(5) byval(i32) %p, i32 inreg %s) {
  %x = extractvalue [33 x i32] %a, 32
  %y = load i32, ptr addrspace(5) %p
  %z = xor i32 %x, %y
  %r = add i32 %z, %s
  ret i32 %r
}

define [40 x i32] @memory_result(i32 %a) {
  %b = add i32 %a, 1
  %r = insertvalue [40 x i32] zeroinitializer, i32 %b, 39
  ret [40 x i32] %r
}

define <3 x half> @halves(<3 x half> %a, <3 x half> %b) {
  %r = fadd <3 x half> %a, %b
  ret <3 x half> %r
}

define void @caller_stack_slot(ptr addrspace(5) %p, i32 %a) {
  %b = add i32 %a, 1
  store i32 %b, ptr addrspace(5) %p
  ret void
}

define void @variable(i32 %a) {
  %b = add i32 %a, 1
  atomicrmw xor ptr addrspace(1) @counter, i32 %b monotonic
  ret void
}
