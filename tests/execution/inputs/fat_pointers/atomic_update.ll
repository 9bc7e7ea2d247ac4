define internal i32 @update(ptr addrspace(7) %p) {
  %a = atomicrmw add ptr addrspace(7) %p, i32 5 syncscope("agent") monotonic
  %b = atomicrmw nand ptr addrspace(7) %p, i32 255 syncscope("agent") monotonic
  %r = load i32, ptr addrspace(7) %p
  ret i32 %r
}
