define <3 x i1> @f(ptr %p) {
  %a = alloca [999 x i32], addrspace(5)
  %b = alloca i32, addrspace(5)
  %r = load <3 x i1>, ptr %p
  ret <3 x i1> %r
}
